// The empty image that Docker's twins run in. The probe is static, so it needs no file.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { createFile } from '../host/files.ts';
import { type Journal, labelOf } from '../runner/journal.ts';
import type { Swept } from '../runner/sweep.ts';

const MARKER = 'image';
const LABEL = 'sandproof.calibration';
const EMPTY_ARCHIVE = Buffer.alloc(1024);

/** Its output, or its complaint. */
export async function docker(
  words: string[],
  input: Uint8Array = Buffer.alloc(0),
): Promise<{ output: string } | { complaint: string }> {
  const { failed, code, stdout, stderr } = await execa('docker', words, { input, reject: false, timeout: 30_000 });
  if (!failed) return { output: stdout };
  return {
    complaint:
      code === 'ENOENT'
        ? 'docker is not on the PATH'
        : stderr.trim().split('\n')[0]?.slice(0, 200) || 'docker gave no answer',
  };
}

export async function importImage(journal: Journal): Promise<string> {
  const name = `${journal.label}:calibration`;
  createFile(join(journal.folder, MARKER), '', 0o600);
  const imported = await docker(['import', '--change', `LABEL ${LABEL}=${journal.runId}`, '-', name], EMPTY_ARCHIVE);
  if ('complaint' in imported) throw new Error(`no image could be imported: ${imported.complaint}`);
  return name;
}

/** Whether the run in this folder may have imported an image. */
export const hasImage = (folder: string): boolean => existsSync(join(folder, MARKER));

/** Only an image with the run's label is removed. */
export async function removeImage(runId: string): Promise<Swept> {
  const name = `image ${labelOf(runId)}`;
  const found = await docker(['images', '--quiet', '--filter', `label=${LABEL}=${runId}`]);
  if ('output' in found && !found.output) return { removed: [], leftovers: [] };
  const result = 'output' in found ? await docker(['rmi', ...found.output.split('\n')]) : found;
  return 'output' in result
    ? { removed: [name], leftovers: [] }
    : { removed: [], leftovers: [`${name}: ${result.complaint}`] };
}
