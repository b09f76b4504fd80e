// What harden writes: the files, a contract that names them, and last of all the report and the command.
import { join } from 'node:path';
import { stringify } from 'yaml';
import { UsageError } from '../../base/errors.ts';
import { wordsOf } from '../../base/json.ts';
import { fromHere } from '../../base/paths.ts';
import { joinWords } from '../../base/words.ts';
import { removeFile } from '../../host/files.ts';
import type { OutFolder } from '../../host/folder.ts';
import type { Change } from '../../remedies/types.ts';
import { renderBaseline } from '../../report/baseline.ts';
import type { Report } from '../../report/types.ts';
import { writeReport } from '../../runner/report/write.ts';
import { CONTRACT_FILE } from '../setup/contract-file.ts';
import { problemOf } from './attempt.ts';
import { dialectFiles } from './copied.ts';
import { documentOf, type Promised } from './document.ts';
import { COMMAND_FILE, replacing, writeFiles } from './folder.ts';
import { type Trials, Unfinished } from './trials.ts';

const TITLE =
  '# Written by sandproof harden. `sandproof run -c` on this file tests the command, and runs the jobs in it.\n';

export interface Written {
  command: string[];
  report: Report;
  files: string[];
}

/**
 * `tested` is of the same line, with its files in another folder. The written contract is surveyed once more, so that
 * the report and the baseline have the configuration that the gate will see.
 */
export async function writeResult(
  trials: Trials,
  folder: OutFolder,
  changes: Change[],
  promised: Promised,
  tested: Report,
): Promise<Written> {
  const { subject } = trials;
  const { real, shown } = folder;
  const { command, files } = await subject.builder.build(changes, real, []);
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
  const contract = join(real, CONTRACT_FILE);
  return replacing(folder, async () => {
    // A run that is killed from here on leaves no command beside files that are not its own.
    removeFile(join(real, COMMAND_FILE));
    const written = writeFiles(folder, {
      ...dialectFiles(subject, { command, files }),
      ...files,
      [CONTRACT_FILE]: text,
    });
    const surveyed = await trials.run('the written command', contract, () => ({ selected: new Set() }));
    if (!surveyed.sandbox.started)
      throw new Unfinished(`the new command does not start from ${shown} (${problemOf(surveyed)})`);
    const sandbox = { ...tested.sandbox, command: surveyed.sandbox.command };
    const report = { ...tested, sandbox, configuration: surveyed.configuration };
    const evidence = writeReport(report, folder, contract);
    const last = { 'baseline.json': renderBaseline(report), [COMMAND_FILE]: `${joinWords(command)}\n` };
    return { command, report, files: [...writeFiles(folder, last).reverse(), ...written, ...evidence] };
  });
}
