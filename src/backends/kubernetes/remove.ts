// Removes a run's pods, which carry its label, and its ConfigMap, which has its name. Its files in claims go last.

import { messageOf } from '../../base/errors.ts';
import { labelOf, type Trace } from '../../host/journal.ts';
import { joinSwept, type Swept } from '../../host/sweep.ts';
import { type Kubeconfig, serverIn } from './access.ts';
import { eraseFromClaims, type PodEntry } from './claims.ts';
import { Kubectl } from './kubectl.ts';
import { RUN_LABEL } from './objects.ts';

/** A namespace in which the run has, or was about to have, a ConfigMap and pods. */
export interface ClusterEntry {
  server: string | null;
  context: string | null;
  namespace: string;
  /** With the run's own credentials, which are never written down. After a crash there is none. */
  remove?(): Promise<Swept>;
}

/** `kubectl` must already name the namespace. */
export async function removeRun(kubectl: Kubectl, runId: string): Promise<Swept> {
  const remove = (...args: string[]): Promise<string> =>
    kubectl.text(['delete', ...args, '--ignore-not-found', '--output=name']);
  const pods = ['pods', `--selector=${RUN_LABEL}=${runId}`];
  try {
    // A node that is down never confirms. Its probes end by themselves.
    const removed = await remove(...pods, '--now', '--timeout=10s').catch(() =>
      remove(...pods, '--force', '--timeout=10s'),
    );
    const holder = await remove('configmap', labelOf(runId), '--wait=false');
    return { removed: `${removed}\n${holder}`.split('\n').filter(Boolean), leftovers: [] };
  } catch (error) {
    return { removed: [], leftovers: [`the ConfigMap ${labelOf(runId)} and its pods: ${messageOf(error)}`] };
  }
}

/**
 * After a crash. A kubeconfig can name a program to run, so the journal may name none: the caller's own is used, and
 * the journal only chooses among its contexts.
 */
async function clientAfterCrash({ server, context, namespace }: ClusterEntry): Promise<Kubectl | null> {
  const kubectl = new Kubectl(['kubectl'], process.cwd());
  const view = await kubectl.json<Kubeconfig>(['config', 'view']).catch((): Kubeconfig => ({}));
  const names = (view.contexts ?? [])
    .filter((one) => serverIn(view, one.context.cluster) === server)
    .map(({ name }) => name);
  const chosen = names.find((name) => name === context) ?? names[0];
  const inPod = server === null && !view.contexts?.length;
  if (chosen === undefined && !inPod) return null;
  return kubectl.with(...(inPod ? [] : [`--context=${chosen}`]), `--namespace=${namespace}`);
}

function unreachable({ server, namespace }: ClusterEntry, runId: string): Swept {
  const where = `in the namespace ${namespace} of ${server ?? 'the cluster that the run was in'}`;
  return {
    removed: [],
    leftovers: [
      `the ConfigMap ${labelOf(runId)} and its pods, ${where}: set KUBECONFIG to a file that has that cluster, and clean again`,
    ],
  };
}

export async function removeFromClusters(things: object[], runId: string, traces: Trace[]): Promise<Swept> {
  const pods = things.filter((thing): thing is PodEntry => 'pod' in thing);
  const clusters = things.filter((thing): thing is ClusterEntry => 'namespace' in thing);
  const remove = async (entry: ClusterEntry): Promise<Swept> => {
    const own = typeof entry.remove === 'function' ? await entry.remove() : null;
    const kubectl = own ? pods[0]?.client?.() : await clientAfterCrash(entry);
    if (!kubectl) return own ?? unreachable(entry, runId);
    return joinSwept([own ?? (await removeRun(kubectl, runId)), await eraseFromClaims(kubectl, runId, pods, traces)]);
  };
  return joinSwept(
    await Promise.all(clusters.filter(({ namespace }) => /^[a-z0-9][a-z0-9-]*$/.test(namespace)).map(remove)),
  );
}
