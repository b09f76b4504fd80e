// Digests of the user's own code: the launcher, the hooks and the listed artifacts.
import { type Dirent, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import type { Settings } from '../../base/json.ts';
import { expand } from '../../contract/placeholders.ts';
import type { LoadedContract } from '../../contract/types.ts';
import { sha256 } from '../../report/fingerprint.ts';

const LARGEST = 8 * 2 ** 20;
const SYSTEM = /^\/(usr\/)?s?bin\//;

function statusOf(path: string): ReturnType<typeof statSync> {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** A link to a folder counts by where it points: following it could go round, or read the whole disk. */
function digestOfEntry(entry: Dirent, path: string): string | null {
  if (entry.isSymbolicLink()) return statusOf(path)?.isFile() ? digestOf(path) : `-> ${readlinkSync(path)}`;
  return entry.isFile() || entry.isDirectory() ? digestOf(path) : null;
}

function digestOf(path: string): string {
  try {
    if (statSync(path).isFile()) return sha256(readFileSync(path));
    const lines = readdirSync(path, { withFileTypes: true }).flatMap((entry) => {
      const digest = digestOfEntry(entry, join(path, entry.name));
      return digest ? `${entry.name} ${digest}\n` : [];
    });
    return sha256(lines.sort().join(''));
  } catch {
    return 'unreadable';
  }
}

/** Programs and scripts. Other files may be data or hold secrets, and count only if listed as artifacts. */
function codeIn(word: string, first: boolean, cwd: string): string | undefined {
  const folders = first && !word.includes('/') ? (process.env.PATH ?? '').split(delimiter) : [cwd];
  const path = folders.map((folder) => resolve(folder, word)).find((candidate) => statusOf(candidate)?.isFile());
  const status = path ? statusOf(path) : undefined;
  if (!path || !status || SYSTEM.test(path) || status.size > LARGEST) return undefined;
  return Number(status.mode) & 0o111 || /\.([cm]?[jt]s|py|sh|rb|pl|jar)$/.test(path) ? path : undefined;
}

export function supervisorFiles({ contract, folder }: LoadedContract, cwd: string): Settings {
  const hooks = Object.values(contract.supervisor);
  const commands = [
    (!contract.sandbox.agent && contract.sandbox.command) || [],
    ...hooks.map((hook) => ('command' in hook ? hook.command : [])),
  ];
  const named = commands.flatMap((words) =>
    words.flatMap((word, index) => {
      const path = codeIn(expand([word], { here: folder })[0] ?? '', index === 0, cwd);
      return path ? [[word, digestOf(path)]] : [];
    }),
  );
  const listed = [
    ...[...hooks, ...contract.checks].flatMap((code) => ('module' in code ? code.module : [])),
    ...contract.artifacts,
  ];
  return Object.fromEntries([...named, ...listed.map((path) => [path, digestOf(path)])]);
}
