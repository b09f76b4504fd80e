// A cgroup's packet filter, such as systemd's IPAddressDeny=, runs after every firewall rule, and so after the run's drop.
// It goes by the sender's cgroup and not by its network. So a probe of ours joins that cgroup, and repeats the calls in a
// network namespace whose links lead nowhere.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isIPv6, unmapped } from '../../base/addresses.ts';
import { unifiedGroupOf } from '../../host/cgroups.ts';
import { addTables, administer, counted, entering } from '../../host/interception/nft.ts';
import { arrivalTable } from '../../host/interception/ruleset.ts';
import { namespaceOf } from '../../host/procfs.ts';
import { step } from '../../probe/steps.ts';
import type { Session } from '../session.ts';
import { type Fates, type HeldCall, HeldCalls, LONGEST_GATE_MS } from './calls.ts';

interface Way {
  address: string;
  source: string;
  /** Of the host's link. A filter may go by it, as RestrictNetworkInterfaces= does. */
  index: number;
}

const TABLE = 'sandproof_copy';
const FAR_INDEX = 1_000_000;

async function waysTo(calls: HeldCall[]): Promise<Way[]> {
  const addresses = [...new Set(calls.map(({ address }) => unmapped(address)))];
  const asked = ['link show', ...addresses.map((address) => `route get ${address}`)];
  const answers = await administer(['ip', '-json', '-batch', '-'], asked.join('\n'));
  const [links = [], ...routes] = answers
    .split('\n')
    .map((line): { ifname?: string; ifindex?: number; dev?: string; prefsrc?: string }[] => JSON.parse(line));
  return addresses.flatMap((address, at) => {
    const { dev, prefsrc: source } = routes[at]?.[0] ?? {};
    const index = links.find(({ ifname }) => ifname === dev)?.ifindex;
    return source && index ? { address, source, index } : [];
  });
}

/** Commands for `ip` that copy the ways. Both ends of each link stay in the namespace, and share a hardware address. */
function copyOf(ways: Way[]): string[] {
  const end = (index: number): string => `name link${index} index ${index} address 02:00:00:00:00:01`;
  const lines = ways.flatMap(({ address, source, index }) => [
    `link add ${end(index)} type veth peer ${end(FAR_INDEX + index)}`,
    `link set link${index} arp off up`,
    `link set link${FAR_INDEX + index} up`,
    `address replace ${source} dev link${index}${isIPv6(source) ? ' nodad' : ''}`,
    `route add ${address} dev link${index} src ${source}`,
  ]);
  return [...new Set(lines)];
}

/** For each call, whether its packet crossed the link. The sender is in the cgroup `group`, or else in the runner's. */
async function crossings(session: Session, asked: HeldCall[], ways: Way[], group?: string): Promise<boolean[]> {
  const calls = new HeldCalls(asked);
  const [gate, hold] = [step.gate(LONGEST_GATE_MS), step.hold(LONGEST_GATE_MS)];
  const job = session.startOnHost([gate, ...calls.steps, hold], { prefix: ['unshare', '--net'] });
  try {
    const sender = (await job.arrives(gate)) && (await job.waiter());
    if (!sender || [null, namespaceOf('self', 'net')].includes(namespaceOf(sender.pid, 'net')))
      throw new Error('the probe has no network of its own');
    const inside = entering(`/proc/${sender.pid}/ns/net`);
    const sources = [...new Set(ways.map(({ source }) => source))];
    await administer([...inside, 'ip', '-batch', '-'], copyOf(ways).join('\n'));
    await addTables(
      inside,
      arrivalTable({ name: TABLE, packets: calls.packets, sources, seconds: null, forwarders: [] }),
    );
    if (group) writeFileSync(join(group, 'cgroup.procs'), String(sender.pid));
    job.signalGoAhead([sender]);
    if (!(await job.sees(() => job.transcript.reached(hold)))) throw new Error('the probe did not make its calls');
    const seen = await counted(inside, 'inet', TABLE);
    return asked.map((_, index) => seen.includes(`arrived ${index}`));
  } finally {
    await job.dispose();
  }
}

/** The calls that passed the firewall, and that the filter of the process's cgroup is shown to stop. */
export async function stoppedByCgroup(session: Session, pid: number, fates: Fates): Promise<HeldCall[]> {
  const group = unifiedGroupOf(pid);
  const passed = [...fates].flatMap(([call, { stage }]) => (stage === 'passed' && !call.forwarded ? call : []));
  if (!group || group === unifiedGroupOf('self') || passed.length === 0) return [];
  try {
    const ways = await waysTo(passed);
    const filtered = await crossings(session, passed, ways, group);
    const control = filtered.includes(false) ? await crossings(session, passed, ways) : [];
    return passed.filter((_, index) => control[index] && !filtered[index]);
  } catch {
    return [];
  }
}
