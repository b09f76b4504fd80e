// Somebody else's rules that can take a packet round the run's tables: by sending it on, by copying it, or by changing
// what it is known by.
import { messageOf } from '../../base/errors.ts';
import { readText } from '../procfs.ts';
import { administer, list } from './nft.ts';

const DETOURS: [statement: RegExp, does: string][] = [
  [/\bfwd (ip6? )?to\b/, 'forwards packets'],
  [/\bdup to\b|\bTEE\b/, 'duplicates packets'],
  [/(\bip6? saddr|\b(tcp|th) sport|@[nt]h,\d+,\d+) set\b/, "rewrites packets' headers"],
];

/** Each block at that depth of a listing, which nft indents by tabs. */
const blocksIn = (text: string, indent: string): { head: string[]; body: string }[] =>
  [...text.matchAll(new RegExp(`^${indent}(\\w.*?) \\{.*\\n([^]*?)^${indent}\\}`, 'gm'))].map(
    ([, head = '', body = '']) => ({
      head: head.split(' '),
      body,
    }),
  );

/** Whether the block's hook is on one of the devices. A list that cannot be read may hold any. */
function isOn(body: string, devices: string[]): boolean {
  const [, several, one] = /\bdevices = \{([^}]*)\}|\bdevice (\S+)/.exec(body) ?? [];
  const names = (several ?? one)?.split(',').map((name) => name.trim().replaceAll('"', ''));
  const fits = (name: string): boolean =>
    devices.some((device) => device === name || (name.endsWith('*') && device.startsWith(name.slice(0, -1))));
  return names?.some(fits) ?? true;
}

const withoutRemarks = (body: string): string => body.replace(/\b(comment|prefix) "[^"]*"/g, '');

/** The first detour in a listing of the ruleset, for packets that cross these devices. */
export function detourIn(ruleset: string, devices: string[]): string | undefined {
  for (const table of blocksIn(ruleset, '')) {
    const blocks = blocksIn(table.body, '\t').map(({ head, body }) => ({ head, body: withoutRemarks(body) }));
    const where = `in the nftables ${table.head.join(' ')}`;
    const flowtable = blocks.find(({ head, body }) => head[0] === 'flowtable' && isOn(body, devices));
    if (flowtable) return `the ${flowtable.head.join(' ')} ${where} offloads packets`;
    const chains = blocks.filter(({ head }) => head[0] === 'chain');
    const hookOf = (body: string): string | undefined => /^\s*type \w+ hook .*/m.exec(body)?.[0];
    const entered = chains.filter(({ body }) => isOn(hookOf(body) ?? 'devices = {}', devices));
    // Any chain without a hook may be jumped to.
    const reached = entered.length > 0 ? [...entered, ...chains.filter(({ body }) => !hookOf(body))] : [];
    for (const { head, body } of reached) {
      const [, does] = DETOURS.find(([statement]) => statement.test(body)) ?? [];
      if (does) return `the ${head.join(' ')} ${where} ${does}`;
    }
  }
  return undefined;
}

/** The old iptables keeps its rules outside nftables. Its only detour is the target TEE. */
async function legacyDetour(prefix: string[], program: string, file: string): Promise<string | undefined> {
  if (!/^TEE$/m.test(readText(`/proc/self/net/${file}_targets`) ?? '')) return undefined;
  if (!(await administer([...prefix, 'cat', `/proc/self/net/${file}_names`]))) return undefined;
  return administer([...prefix, `${program}-legacy-save`]).then(
    (rules) => (/ -[jg] TEE\b/.test(rules) ? `a TEE rule of ${program}-legacy duplicates packets` : undefined),
    (error: unknown) =>
      `the rules of ${program}-legacy could not be read (${messageOf(error)}), and may duplicate packets`,
  );
}

/** In the namespace that `prefix` enters. Loopback always counts, since the tables let packets cross it. */
export async function findDetour(prefix: string[], devices: string[]): Promise<string | undefined> {
  const found = await Promise.all([
    list(prefix, 'ruleset').then((ruleset) => detourIn(ruleset, ['lo', ...devices])),
    legacyDetour(prefix, 'iptables', 'ip_tables'),
    legacyDetour(prefix, 'ip6tables', 'ip6_tables'),
  ]);
  return found.find(Boolean);
}
