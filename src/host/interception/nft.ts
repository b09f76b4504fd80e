// The run's own nftables tables. Nothing here names a table of anybody else's.
import { messageOf } from '../../base/errors.ts';
import { sleep } from '../../base/time.ts';
import type { Entry } from '../journal.ts';
import { listPids, namespaceOf } from '../procfs.ts';

interface Listing {
  nftables: {
    table?: { family: string; name: string };
    rule?: { comment?: string; expr: { counter?: { packets: number } }[] };
  }[];
}

/** The longest that a packet of ours can still be sent, by a resolver that tries three servers in turn. */
export const STRAGGLERS_MS = 14_000;

export const tableName = (runId: string, tag = ''): string => `sandproof_${runId}_${tag}`;

/** Words that start a command in the network namespace at this path. */
export const entering = (namespace: string): string[] => ['nsenter', `--net=${namespace}`];

/** Runs one of the host's network tools. It rejects with the tool's first complaint. */
export async function administer([program = '', ...words]: string[], input = ''): Promise<string> {
  const { execa } = await import('execa');
  const env = { PATH: `${process.env.PATH}:/usr/sbin:/sbin`, LC_ALL: 'C' };
  const { failed, code, stdout, stderr } = await execa(program, words, { input, env, reject: false, timeout: 10_000 });
  if (failed) throw new Error(code === 'ENOENT' ? `${program} is not installed` : stderr.split('\n')[0]);
  return stdout;
}

export const addTables = (prefix: string[], text: string): Promise<string> =>
  administer([...prefix, 'nft', '-f', '-'], text);

async function list(prefix: string[], ...what: string[]): Promise<Listing['nftables']> {
  return (JSON.parse(await administer([...prefix, 'nft', '-j', 'list', ...what])) as Listing).nftables;
}

/** The comments of the rules that have counted a packet. */
export async function counted(prefix: string[], family: string, name: string): Promise<string[]> {
  return (await list(prefix, 'table', family, name)).flatMap(({ rule }) =>
    rule?.comment && rule.expr.some(({ counter }) => counter?.packets) ? rule.comment : [],
  );
}

/** Removes the tables of that name, though not before `notBefore`, in wall-clock milliseconds. Says whether there were any. */
export async function removeTables(prefix: string[], name: string, notBefore = 0): Promise<boolean> {
  const tables = (await list(prefix, 'tables')).flatMap(({ table }) => (table?.name === name ? table : []));
  if (tables.length === 0) return false;
  await sleep(Math.max(0, Math.min(STRAGGLERS_MS, notBefore - Date.now())));
  await addTables(prefix, tables.map(({ family }) => `delete table ${family} ${name}\n`).join(''));
  return true;
}

/** For the end of a run, once its probes are gone. A table goes with its namespace. */
export async function sweepTables(runId: string, entries: Entry[]): Promise<Record<'removed' | 'leftovers', string[]>> {
  const swept = { removed: [] as string[], leftovers: [] as string[] };
  for (const entry of entries) {
    if (entry.kind !== 'table' || !new RegExp(`^${tableName(runId)}\\w+$`).test(entry.name)) continue;
    const holder = ['self' as const, ...listPids()].find((pid) => namespaceOf(pid, 'net') === entry.namespace);
    if (!holder) continue;
    const prefix = holder === 'self' ? [] : entering(`/proc/${holder}/ns/net`);
    await removeTables(prefix, entry.name, entry.until).then(
      (removed) => removed && swept.removed.push(`nftables table ${entry.name}`),
      (error: unknown) => swept.leftovers.push(`nftables table ${entry.name}: ${messageOf(error)}`),
    );
  }
  return swept;
}

/** Why this process can add no table, or null if it can. Listing them takes the same right. */
export const whyNoTables = (): Promise<string | null> => list([], 'tables').then(() => null, messageOf);
