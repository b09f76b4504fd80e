// Where a rendering goes: to standard output, or to the file that --out names.
import { existsSync, lstatSync, statSync } from 'node:fs';
import { UsageError } from '../base/errors.ts';
import type { TerminalOptions } from '../formats/layout.ts';
import { writeAtomically } from '../host/atomic.ts';
import { print, terminalOptions } from './output.ts';

const FOR_A_FILE = { color: false, width: 120 };

/** Writing is a rename, which must take the place neither of the evidence nor of a device or a link to one. */
function canReplace(out: string, reports: string[]): boolean {
  if (!existsSync(out)) return true;
  const target = lstatSync(out);
  const sources = reports.filter((report) => existsSync(report)).map((report) => statSync(report));
  return target.isFile() && sources.every(({ dev, ino }) => target.dev !== dev || target.ino !== ino);
}

export function deliver(
  render: (options: TerminalOptions) => string,
  out: string | undefined,
  reports: string[],
): void {
  if (out === undefined) {
    print(render(terminalOptions(process.stdout)));
    return;
  }
  if (!canReplace(out, reports)) {
    throw new UsageError(`--out ${out} must name an ordinary file other than the report; leave it out to print`);
  }
  writeAtomically(out, render(FOR_A_FILE));
}
