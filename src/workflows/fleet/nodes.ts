// The same run on each node of a cluster, a bounded number at once.
import { kubectlLineOf } from '../../backends/kubernetes/index.ts';
import { Kubectl } from '../../backends/kubernetes/kubectl.ts';
import type { ClusterNode } from '../../backends/kubernetes/objects.ts';
import { messageOf, UsageError } from '../../base/errors.ts';
import { Slots } from '../../base/slots.ts';
import type { Report } from '../../report/types.ts';
import type { Prepared } from '../../runner/prepare.ts';
import { runPrepared } from '../../runner/run.ts';
import type { FleetMember } from './merge.ts';

/** It becomes the name of a folder. */
const NODE_NAME = /^[a-z0-9][a-z0-9.-]*$/;

export async function selectNodes({ loaded, cwd }: Prepared, selector: string): Promise<string[]> {
  const line = kubectlLineOf(loaded.contract.sandbox);
  if (!line) throw new UsageError('--nodes needs a workload in a cluster, as in: -- kubectl apply -f pod.yaml');
  const nodes = await Kubectl.of(line, cwd, { here: loaded.folder })
    .list<ClusterNode>('nodes', `--selector=${selector}`)
    .catch((error: unknown) => {
      throw new UsageError(`cannot list the nodes: ${messageOf(error)}`);
    });
  const names = nodes.map(({ metadata }) => metadata.name);
  if (names.length === 0) throw new UsageError(`no node has the labels "${selector}"`);
  const strange = names.find((name) => !NODE_NAME.test(name));
  if (strange !== undefined) throw new UsageError(`the cluster lists "${strange}", which is not the name of a node`);
  return names;
}

export interface Tour {
  atOnce: number;
  signal: AbortSignal;
  /** Called as each node ends, also one that never started. What it gives is that node's report. */
  finish(node: string, report: Report): Report;
}

/** One node's trouble ends no other node's run. */
export function runOnNodes(
  prepared: Prepared,
  nodes: string[],
  { atOnce, signal, finish }: Tour,
): Promise<FleetMember[]> {
  const slots = new Slots(atOnce);
  const runOn = (name: string): Promise<FleetMember> =>
    runPrepared({ ...prepared, node: name }, { signal })
      .then((report) => ({ name, report: finish(name, report) }))
      .catch((error: unknown) => ({ name, problem: messageOf(error) }));
  return Promise.all(nodes.map((name) => slots.use(() => runOn(name))));
}
