// Removes the tables of a run, once its probes are gone. A table goes with its namespace.
import { messageOf } from '../../base/errors.ts';
import { sleep, until } from '../../base/time.ts';
import type { Entry } from '../journal.ts';
import { listPids, namespaceOf } from '../procfs.ts';
import { releaseHolders } from './holder.ts';
import { entering, familiesOf, ownedName, removeTables, STRAGGLERS_MS, tableName } from './nft.ts';

type TableEntry = Entry & { kind: 'table' };

/** The words that reach the entry's namespace. Null if no process is left in it. */
function wayInto({ namespace }: TableEntry): string[] | null {
  const member = ['self' as const, ...listPids()].find((pid) => namespaceOf(pid, 'net') === namespace);
  return member ? (member === 'self' ? [] : entering(`/proc/${member}/ns/net`)) : null;
}

/** Its tables that are still there, by name. A namespace may end while it is asked. */
async function standing(entry: TableEntry): Promise<string[]> {
  const prefix = wayInto(entry);
  const names = [entry.name, ownedName(entry.name)];
  try {
    const families = prefix ? await Promise.all(names.map((name) => familiesOf(prefix, name))) : [];
    return names.filter((_, index) => families[index]?.length);
  } catch (error) {
    if (String(wayInto(entry)) === String(prefix)) throw error;
    return standing(entry);
  }
}

async function remove(entry: TableEntry): Promise<boolean> {
  const found = (await standing(entry)).length > 0;
  if (found) await sleep(Math.max(0, Math.min(STRAGGLERS_MS, entry.until - Date.now())));
  await releaseHolders(ownedName(entry.name));
  if (!found) return false;
  if (!(await until(async () => !(await standing(entry)).includes(ownedName(entry.name)), 3000, 50)))
    throw new Error('a process still holds its owned copy');
  const prefix = wayInto(entry);
  if (prefix) await removeTables(prefix, entry.name);
  return true;
}

export async function sweepTables(runId: string, entries: Entry[]): Promise<Record<'removed' | 'leftovers', string[]>> {
  const swept = { removed: [] as string[], leftovers: [] as string[] };
  for (const entry of entries) {
    if (entry.kind !== 'table' || !new RegExp(`^${tableName(runId)}\\w+$`).test(entry.name)) continue;
    await remove(entry).then(
      (removed) => removed && swept.removed.push(`nftables table ${entry.name}`),
      (error: unknown) => swept.leftovers.push(`nftables table ${entry.name}: ${messageOf(error)}`),
    );
  }
  return swept;
}
