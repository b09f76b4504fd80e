// Which cluster a command line leads to.
import type { KubectlLine } from './command-line.ts';
import type { Kubectl } from './kubectl.ts';

export interface Access {
  /** Null where there is no kubeconfig, as in a pod. */
  context: string | null;
  server: string | null;
  namespace: string | null;
}

export interface Kubeconfig {
  clusters?: { name: string; cluster: { server?: string } }[] | null;
  contexts?: { name: string; context: { cluster?: string; namespace?: string } }[] | null;
}

/** An address may carry a password. */
export const serverIn = ({ clusters }: Kubeconfig, name: string | undefined, given?: string | null): string | null =>
  (given ?? clusters?.find((cluster) => cluster.name === name)?.cluster.server)?.replace(/\/\/[^/]*@/, '//') ?? null;

export async function accessOf(kubectl: Kubectl, { connection }: KubectlLine): Promise<Access> {
  const given = (flag: string): string | undefined =>
    connection.findLast(({ name }) => name === flag)?.value ?? undefined;
  const view = await kubectl.json<Kubeconfig & { 'current-context'?: string }>(['config', 'view']);
  const chosen = view.contexts?.find(({ name }) => name === (given('context') ?? view['current-context']));
  return {
    context: chosen?.name ?? null,
    server: serverIn(view, given('cluster') ?? chosen?.context.cluster, given('server')),
    namespace: chosen?.context.namespace ?? null,
  };
}
