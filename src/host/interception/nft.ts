// The run's own nftables tables. Nothing here names a table of anybody else's.
import { messageOf } from '../../base/errors.ts';

/** The longest that a packet of ours can still be sent, by a resolver that tries three servers in turn. */
export const STRAGGLERS_MS = 14_000;

export const tableName = (runId: string, tag = ''): string => `sandproof_${runId}_${tag}`;

export const ownedName = (name: string): string => `${name}_owned`;

/** Words that start a command in the network namespace at this path. */
export const entering = (namespace: string): string[] => ['nsenter', `--net=${namespace}`];

export const toolEnvironment = (): Record<string, string> => ({
  PATH: `${process.env.PATH}:/usr/sbin:/sbin`,
  LC_ALL: 'C',
});

/** Runs one of the host's network tools. It rejects with the tool's first complaint. */
export async function administer([program = '', ...words]: string[], input = ''): Promise<string> {
  const { execa } = await import('execa');
  const env = toolEnvironment();
  const { failed, code, stdout, stderr } = await execa(program, words, { input, env, reject: false, timeout: 10_000 });
  if (failed) throw new Error(code === 'ENOENT' ? `${program} is not installed` : stderr.split('\n')[0]);
  return stdout;
}

export const addTables = (prefix: string[], text: string): Promise<string> =>
  administer([...prefix, 'nft', '-f', '-'], text);

/** As text, since nft 1.0.6 reads freed memory when it writes a table with a flag as JSON. Sets come without elements. */
export const list = (prefix: string[], ...what: string[]): Promise<string> =>
  administer([...prefix, 'nft', '--terse', 'list', ...what]);

/** The comments of the rules that have counted a packet. */
export async function counted(prefix: string[], family: string, name: string): Promise<string[]> {
  const rules = (await list(prefix, 'table', family, name)).matchAll(/counter packets [1-9].* comment "(.*)"/g);
  return [...rules].map(([, comment = '']) => comment);
}

/** The families in which a table has that name. */
export async function familiesOf(prefix: string[], name: string): Promise<string[]> {
  const tables = (await list(prefix, 'tables')).matchAll(/^table (\w+) (\S+)/gm);
  return [...tables].flatMap(([, family = '', other]) => (other === name ? family : []));
}

/** Removes the tables of that name, and says whether there were any. */
export async function removeTables(prefix: string[], name: string): Promise<boolean> {
  const families = await familiesOf(prefix, name);
  // Adding a table first lets the deletion succeed if a reload has removed it since.
  const lines = families.map((family) => `add table ${family} ${name}\ndelete table ${family} ${name}\n`);
  if (lines.length > 0) await addTables(prefix, lines.join(''));
  return lines.length > 0;
}

/** Why this process can add no table, or null if it can. Listing them takes the same right. */
export const whyNoTables = (): Promise<string | null> => list([], 'tables').then(() => null, messageOf);
