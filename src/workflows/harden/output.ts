// What harden writes: the files, a contract that names them, and last of all the report and the command.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { UsageError } from '../../base/errors.ts';
import { isSame, wordsOf } from '../../base/json.ts';
import { fromHere } from '../../base/paths.ts';
import { lenientScan } from '../../base/secrets/redact.ts';
import { hideInCommand } from '../../base/secrets/words.ts';
import { joinWords } from '../../base/words.ts';
import type { OutFolder } from '../../host/folder.ts';
import type { Change } from '../../remedies/types.ts';
import { renderBaseline } from '../../report/baseline.ts';
import type { Report } from '../../report/types.ts';
import { writeReport } from '../../runner/report/write.ts';
import { CONTRACT_FILE } from '../setup/contract-file.ts';
import { documentOf, type Promised } from './document.ts';
import { COMMAND_FILE, noteAsOurs, writeFiles } from './folder.ts';
import type { Subject } from './subject.ts';

const TITLE =
  '# Written by sandproof harden. `sandproof run -c` on this file tests the command, and runs the jobs in it.\n';

/** A command that holds what may be a secret is for its owner's eyes. */
function privateFiles({ cwd, jobs }: Subject, command: string[]): string[] {
  const isPlain = (words: string[]): boolean => isSame(hideInCommand(words, lenientScan({ cwd, here: cwd })), words);
  return [command, ...Object.values(jobs)].every(isPlain) ? [] : [COMMAND_FILE, CONTRACT_FILE];
}

export interface Draft {
  command: string[];
  contract: string;
  files: string[];
}

/** Until `finish`, the folder has no command, so none that was not tested. */
export async function writeDraft(
  subject: Subject,
  folder: OutFolder,
  changes: Change[],
  promised: Promised,
): Promise<Draft> {
  const { real, shown } = folder;
  const { command, files } = await subject.build(changes, real);
  const inUse = Object.keys(files).find((name) => subject.command.some((word) => word.endsWith(join(real, name))));
  if (inUse)
    throw new UsageError(
      `the sandbox uses ${join(shown, inUse)}, which would be replaced; choose another folder with --out`,
    );
  const document = documentOf(
    subject,
    command.map((word) => word.replaceAll(`${real}/`, '{here}/')),
    promised,
  );
  const artifacts = wordsOf(document.artifacts ?? null).map((path) => fromHere(real, path));
  const text = TITLE + stringify({ ...document, ...(artifacts.length > 0 && { artifacts }) }, { lineWidth: 0 });
  try {
    rmSync(join(real, COMMAND_FILE), { force: true });
    const written = writeFiles(folder, { ...files, [CONTRACT_FILE]: text }, privateFiles(subject, command));
    return { command, contract: join(real, CONTRACT_FILE), files: written };
  } finally {
    noteAsOurs(folder);
  }
}

export function finish(
  subject: Subject,
  folder: OutFolder,
  { command, contract, files }: Draft,
  report: Report,
): string[] {
  try {
    const evidence = writeReport(report, folder, contract);
    const last = { 'baseline.json': renderBaseline(report), [COMMAND_FILE]: `${joinWords(command)}\n` };
    return [...writeFiles(folder, last, privateFiles(subject, command)).reverse(), ...files, ...evidence];
  } finally {
    noteAsOurs(folder);
  }
}
