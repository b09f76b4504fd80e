// The folder that harden writes to. It replaces only files that it wrote itself, and that are as it left them.
import { join } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { SUPERVISOR_FILE } from '../../base/names.ts';
import { writeTogether } from '../../host/atomic.ts';
import { readStart, removeFile, statusOf } from '../../host/files.ts';
import type { OutFolder } from '../../host/folder.ts';
import { sha256 } from '../../report/fingerprint.ts';
import { FILTER_FILE, PROFILE_FILE } from '../../settings/edits.ts';
import { CONTRACT_FILE } from '../setup/contract-file.ts';
import { type Built, DIALECT_FILES, MANIFEST_FILE, OVERRIDE_FILE, PATCH_FILE } from './kind.ts';

export const COMMAND_FILE = 'command';
const DIGESTS_FILE = '.sandproof-harden';
const LARGEST = 256 * 2 ** 20;

const NAMES = [
  ...[
    COMMAND_FILE,
    CONTRACT_FILE,
    SUPERVISOR_FILE,
    PROFILE_FILE,
    FILTER_FILE,
    OVERRIDE_FILE,
    PATCH_FILE,
    MANIFEST_FILE,
  ],
  ...Object.values(DIALECT_FILES),
  ...['report.json', 'report.md', 'summary.md', 'report.html', 'report.sarif', 'junit.xml', 'baseline.json'],
];

const digestsIn = (folder: string): string[] =>
  NAMES.filter((name) => statusOf(join(folder, name))).map(
    (name) => `${sha256(readStart(join(folder, name), LARGEST) ?? 'not a file')} ${name}`,
  );

export function refuseUsersFiles({ shown, real }: OutFolder): void {
  const ours = readStart(join(real, DIGESTS_FILE), LARGEST)?.toString().split('\n') ?? [];
  const other = digestsIn(real).find((line) => !ours.includes(line));
  if (other)
    throw new UsageError(
      `${join(shown, other.split(' ')[1] ?? '')} is yours, or you have changed it, and harden would replace it; choose another folder with --out`,
    );
}

/** If the work throws, the folder is put back as it was. */
export async function replacing<T>(folder: OutFolder, work: () => Promise<T>): Promise<T> {
  const earlier = NAMES.map((name) => {
    const path = join(folder.real, name);
    return { name, path, content: readStart(path, LARGEST), mode: Number(statusOf(path)?.mode) & 0o777 };
  });
  try {
    return await work();
  } catch (error) {
    for (const { name, path, content, mode } of earlier)
      if (content) writeTogether(folder, { [name]: content }, mode);
      else removeFile(path);
    throw error;
  } finally {
    const digests = digestsIn(folder.real);
    if (digests.length > 0) writeTogether(folder, { [DIGESTS_FILE]: `${digests.join('\n')}\n` }, 0o600);
  }
}

/** These repeat the user's commands and settings, which may hold secrets. */
const PRIVATE = [
  COMMAND_FILE,
  CONTRACT_FILE,
  OVERRIDE_FILE,
  PATCH_FILE,
  MANIFEST_FILE,
  ...Object.values(DIALECT_FILES),
];

export function writeFiles(folder: OutFolder, files: Built['files']): string[] {
  const modeOf = (name: string): number => (name === SUPERVISOR_FILE ? 0o755 : PRIVATE.includes(name) ? 0o600 : 0o644);
  return Object.entries(files).flatMap(([name, content]) => writeTogether(folder, { [name]: content }, modeOf(name)));
}
