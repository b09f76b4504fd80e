// What twins make in the kernel, and how that is removed again. The journal holds only each thing's kind and place. Its
// name follows from the run's id, so no entry can lead to another's thing or name a program.
import { existsSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../../base/errors.ts';
import { administer } from '../../../host/interception/nft.ts';
import { type Entry, labelOf } from '../../../host/journal.ts';
import type { Remover, Swept } from '../../../host/sweep.ts';

export type HostThing =
  | { kind: 'cgroup'; parent: string }
  /** In the chain INPUT, with the twin's name as its comment. */
  | { kind: 'firewall rule' }
  /** With its link. `forwarded` is whether the host forwarded IPv6 before. */
  | { kind: 'network namespace'; forwarded: boolean };

export const IPV6_FORWARDING = '/proc/sys/net/ipv6/conf/all/forwarding';

export const twinName = (runId: string): string => `${labelOf(runId)}-twin`;

/** A link's name has at most 15 bytes. */
export const linkName = (runId: string): string => `sp-${runId}`;

function removeCgroup(folder: string): boolean {
  if (!existsSync(join(folder, 'cgroup.procs'))) return false;
  rmdirSync(folder);
  return true;
}

async function removeRules(name: string): Promise<boolean> {
  const listed = (await administer(['iptables', '--wait', '--list-rules', 'INPUT'])).split('\n');
  const rules = listed.map((line) => line.replaceAll('"', '').split(' '));
  const own = rules.filter((words) => words[words.indexOf('--comment') + 1] === name);
  for (const [, ...words] of own) await administer(['iptables', '--wait', '--delete', ...words]);
  return own.length > 0;
}

async function removeNamespace(runId: string, forwarded: boolean): Promise<boolean> {
  if (!existsSync(join('/run/netns', twinName(runId)))) return false;
  if (!forwarded) writeFileSync(IPV6_FORWARDING, '0');
  // The link would go with the namespace, but only some time later.
  await administer(['ip', 'link', 'delete', linkName(runId)]).catch(() => 'it had not been made');
  await administer(['ip', 'netns', 'delete', twinName(runId)]);
  return true;
}

async function removeOne(thing: HostThing, runId: string): Promise<boolean> {
  if (thing.kind === 'cgroup') return removeCgroup(join(thing.parent, twinName(runId)));
  if (thing.kind === 'firewall rule') return removeRules(twinName(runId));
  return thing.kind === 'network namespace' && removeNamespace(runId, thing.forwarded !== false);
}

export const entryFor = (thing: HostThing): Entry => ({ kind: 'backend', backend: 'twin', thing });

export const TWIN_THINGS: Remover = {
  names: ['twin'],
  async remove(things, runId) {
    const swept: Swept = { removed: [], leftovers: [] };
    for (const thing of things as HostThing[]) {
      const what = `${thing.kind} ${twinName(runId)}`;
      await removeOne(thing, runId).then(
        (removed) => removed && swept.removed.push(what),
        (error: unknown) => swept.leftovers.push(`${what}: ${messageOf(error)}`),
      );
    }
    return swept;
  },
};
