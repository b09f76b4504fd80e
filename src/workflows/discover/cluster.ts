// The workloads in kubectl's current namespace.
import { execa } from 'execa';
import { at, type Json, listOf, textOf } from '../../base/json.ts';
import { redactMessage } from '../../base/secrets/redact.ts';
import { joinWords } from '../../base/words.ts';
import type { Testable } from './types.ts';

const KINDS = 'deployments,statefulsets,daemonsets,cronjobs,jobs,pods';
const kubectl = (...words: string[]) => execa('kubectl', words, { timeout: 5000, reject: false, stdin: 'ignore' });

/** What a controller has made is tested through that controller. An account may list some kinds and not others. */
export async function workloads(): Promise<Testable[]> {
  // With no context, kubectl would try a port of this machine.
  if ((await kubectl('config', 'current-context')).failed && !process.env.KUBERNETES_SERVICE_HOST) return [];
  const { stdout, stderr, failed } = await kubectl('get', KINDS, '--output=json', '--request-timeout=4s');
  const items = listOf(at(JSON.parse(stdout || '{}') as Json, 'items'));
  if (failed && items.length === 0)
    throw new Error(redactMessage(stderr.trim().split('\n').at(-1) || 'it gave no answer'));
  return items
    .filter((item) => listOf(at(item, 'metadata', 'ownerReferences')).length === 0)
    .map((item) => {
      const name = `${textOf(at(item, 'kind')).toLowerCase()}/${textOf(at(item, 'metadata', 'name'))}`;
      const words = ['kubectl', '-n', textOf(at(item, 'metadata', 'namespace')), 'get', name];
      return { kind: 'workload', name, members: [], command: joinWords(['sandproof', 'run', '--', ...words]) };
    });
}
