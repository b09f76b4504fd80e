import { listed } from '../checks/verdicts.ts';
import { discover } from '../workflows/discover/discover.ts';
import { print, printError } from './output.ts';
import { sayEach } from './say-each.ts';

const NOTHING = "Nothing was found here. Paste your sandbox's command line: sandproof run -- docker run --rm my-image";

export async function discoverCommand({ json }: { json?: boolean }): Promise<void> {
  const { found, troubles } = await discover();
  const lines = found.flatMap(({ kind, name, members, command }) => [
    `${kind.padEnd(13)} ${name}${members.length > 0 ? ` (${listed(members)})` : ''}`,
    `${' '.repeat(13)} ${command}`,
  ]);
  if (json) print(JSON.stringify(found, null, 2));
  else sayEach(lines.length > 0 ? lines : [NOTHING]);
  for (const trouble of troubles) printError(trouble.replace(/\s+/g, ' '));
}
