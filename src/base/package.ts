// The files that ship with sandproof, found from the source tree and from the bundle alike.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

function findRoot(folder: string): string {
  if (existsSync(join(folder, 'probes', 'bin'))) return folder;
  if (dirname(folder) === folder) throw new Error('this installation of sandproof has no probes/bin folder');
  return findRoot(dirname(folder));
}

let root: string | undefined;

export function packageFile(...parts: string[]): string {
  root ??= findRoot(dirname(fileURLToPath(import.meta.url)));
  return join(root, ...parts);
}

export function packageVersion(): string {
  return (JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as { version: string }).version;
}
