// The folder that harden writes to. It replaces only files that it wrote itself, and that are as it left them.
import { join } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { SUPERVISOR_FILE } from '../../base/names.ts';
import { writeTogether } from '../../host/atomic.ts';
import { readStart, statusOf } from '../../host/files.ts';
import type { OutFolder } from '../../host/folder.ts';
import { FILTER_FILE, PROFILE_FILE } from '../../remedies/types.ts';
import { sha256 } from '../../report/fingerprint.ts';
import { CONTRACT_FILE } from '../setup/contract-file.ts';
import { type Built, MANIFEST_FILE, OVERRIDE_FILE, PATCH_FILE } from './kind.ts';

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
  ...['report.json', 'report.md', 'report.html', 'report.sarif', 'junit.xml', 'baseline.json'],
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

export function noteAsOurs(folder: OutFolder): void {
  writeTogether(folder, { [DIGESTS_FILE]: `${digestsIn(folder.real).join('\n')}\n` });
}

/** A manifest may hold the workload's secrets, so only its owner can read the copy. */
export function writeFiles(folder: OutFolder, files: Built['files'], secret: string[] = []): string[] {
  const modeOf = (name: string): number =>
    name === SUPERVISOR_FILE ? 0o755 : [MANIFEST_FILE, ...secret].includes(name) ? 0o600 : 0o644;
  return Object.entries(files).flatMap(([name, content]) => writeTogether(folder, { [name]: content }, modeOf(name)));
}
