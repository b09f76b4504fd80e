import { execa } from 'execa';
import type { Entry, Journal } from '../../host/journal.ts';
import { ambientAddress } from './address.ts';
import type { EngineEntry } from './entry.ts';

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

/** The journal's entry for something that a plain `docker` makes. */
export function dockerEntry(made: Pick<EngineEntry, 'named' | 'object'>): Entry {
  const address = ambientAddress() ?? { client: ['docker'], environment: {} };
  const thing: EngineEntry = { address, used: true, ...made };
  return { kind: 'backend', backend: 'engine', thing };
}

export async function importImage(journal: Journal): Promise<string> {
  const name = `${journal.label}:calibration`;
  journal.record(dockerEntry({ object: { kind: 'image' } }));
  const imported = await docker(['import', '--change', `LABEL ${LABEL}=${journal.runId}`, '-', name], EMPTY_ARCHIVE);
  if ('complaint' in imported) throw new Error(`no image could be imported: ${imported.complaint}`);
  return name;
}

/** Whether there was one. Only an image with the run's label is removed. */
export async function removeImage(runId: string): Promise<boolean> {
  const found = await docker(['images', '--quiet', '--filter', `label=${LABEL}=${runId}`]);
  if ('output' in found && !found.output) return false;
  const result = 'output' in found ? await docker(['rmi', ...found.output.split('\n')]) : found;
  if ('complaint' in result) throw new Error(result.complaint);
  return true;
}
