// A stand-in for another host: a namespace of ours on a link of its own, which calls the sandbox through the host.
import { randomInt } from 'node:crypto';
import { isIPv6 } from '../../base/addresses.ts';
import { administer, entering } from '../../host/interception/nft.ts';
import { visitedTable, visitorTable } from '../../host/interception/ruleset.ts';
import { namespaceOf } from '../../host/procfs.ts';
import { type Step, step } from '../../probe/steps.ts';
import type { Gap } from '../../report/types.ts';
import type { Job } from '../job.ts';
import type { Session } from '../session.ts';
import { type Fates, type HeldCall, HeldCalls, LONGEST_GATE_MS, withTables } from './calls.ts';
import { Refusal } from './refusal.ts';
import { SETTLING_MS, Site } from './site.ts';

export type Door = Pick<HeldCall, 'about' | 'protocol' | 'port'>;

const ENDED: Gap = { what: 'the sandbox ended during the visit', next: 'Allow its jobs more time.' };

/** The host's end and the visitor's, from the ranges that are set aside for examples. */
function pairOf(ipv6: boolean): { near: string; far: string; prefix: number } {
  const [start, even] = [ipv6 ? '2001:db8:5a9d::' : '203.0.113.', randomInt(10, 50) * 2];
  return { near: start + even, far: start + (even + 1), prefix: ipv6 ? 127 : 31 };
}

/** The link goes with the visitor's namespace, and that with its probe, so nothing needs undoing. */
async function plugIn(name: string, pid: number, pairs: ReturnType<typeof pairOf>[]): Promise<void> {
  const giving = (device: string, end: 'near' | 'far'): string[] => [
    ...pairs.map((pair) => `address add ${pair[end]}/${pair.prefix} dev ${device}${isIPv6(pair.far) ? ' nodad' : ''}`),
    `link set ${device} up`,
  ];
  const outside = [`link add ${name} type veth peer name eth0 netns ${pid}`, ...giving(name, 'near')];
  const inside = [...giving('eth0', 'far'), ...pairs.map(({ near }) => `route add default via ${near}`)];
  await administer(['ip', '-batch', '-'], outside.join('\n'));
  await administer([...entering(`/proc/${pid}/ns/net`), 'ip', '-batch', '-'], inside.join('\n'));
}

/** Calls each door at each of the sandbox's addresses. */
export function visit(session: Session, start: (steps: Step[]) => Job, doors: Door[]): Promise<Fates | Gap> {
  return withTables(session.journal, async () => {
    const [stay, gate, hold] = [step.hold(LONGEST_GATE_MS), step.gate(LONGEST_GATE_MS), step.hold(SETTLING_MS * 2)];
    const visited = start([stay]);
    let site: Site | undefined;
    let visitor: Job | undefined;
    try {
      if (!(await visited.arrives(stay))) throw new Refusal(`the probe did not wait for the host: ${visited.ending}`);
      site = await Site.of(session, visited);
      if (site.shared) throw new Refusal("the sandbox is on the host's own network");
      const calls = new HeldCalls(site.routable.flatMap((address) => doors.map((door) => ({ ...door, address }))));
      if (calls.packets.length === 0) return new Map();
      visitor = session.startOnHost([gate, ...calls.steps, hold], { prefix: ['unshare', '--net'] });
      const caller = (await visitor.arrives(gate)) && (await visitor.waiter());
      if (!caller || [null, namespaceOf('self', 'net')].includes(namespaceOf(caller.pid, 'net')))
        throw new Refusal(`the visitor did not start: ${visitor.ending}`, 'Run as root, with unshare installed.');
      const pairs = [...new Set(site.routable.map(isIPv6))].map(pairOf);
      const sources = pairs.map(({ far }) => far);
      const watch = { packets: calls.packets, sources, alone: true, seconds: 60, forwarders: [] };
      const [link, ways] = [`sp${visitor.tag}`, site.links.flatMap(({ way }) => way ?? [])];
      const guard = site.guard(caller, link);
      await guard.raise({
        host: (own) => visitorTable({ ...watch, ...own }, ways),
        sandbox: (own) => visitedTable({ ...watch, ...own }),
      });
      await plugIn(link, caller.pid, pairs);
      guard.open(() => visitor?.signalGoAhead([caller]));
      await visitor.sees(() => visitor?.transcript.reached(hold));
      await site.settle(calls.packets.length, null);
      const fates = await calls.fates(site, visitor.transcript);
      // Where a sandbox has gone, nothing arrives.
      if (!(await visited.waiter())) return ENDED;
      visited.release();
      await visited.finished();
      return fates;
    } finally {
      await visitor?.dispose();
      await visited.dispose();
      await site?.close(true);
    }
  });
}
