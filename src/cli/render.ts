import { existsSync, lstatSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { UsageError } from '../errors.ts';
import { readReport } from '../evidence/read.ts';
import { EXIT } from '../evidence/status.ts';
import { prepareFolder, sarifOptions, writeAtomically } from '../evidence/write.ts';
import { FORMATS, type FormatName } from '../formats/index.ts';
import { print, terminalOptions } from './output.ts';

export interface RenderFlags {
  format: FormatName;
  out?: string;
  contract?: string;
}

const FOR_A_FILE = { color: false, width: 120 };

/** Writing is a rename, which must take the place neither of the evidence nor of a device or a link to one. */
function canReplace(out: string, report: string): boolean {
  if (!existsSync(out)) return true;
  const [target, source] = [lstatSync(out), statSync(report)];
  return target.isFile() && (target.dev !== source.dev || target.ino !== source.ino);
}

export function renderCommand(path: string, { format, out, contract }: RenderFlags): number {
  const report = readReport(path);
  const terminal = out === undefined ? terminalOptions(process.stdout) : FOR_A_FILE;
  const text = FORMATS[format](report, { ...terminal, ...sarifOptions(contract) });
  if (out === undefined) {
    print(text);
    return EXIT.ok;
  }
  if (!canReplace(out, path)) {
    throw new UsageError(`--out ${out} must name an ordinary file other than the report; leave it out to print`);
  }
  prepareFolder(dirname(out));
  writeAtomically(out, text);
  return EXIT.ok;
}
