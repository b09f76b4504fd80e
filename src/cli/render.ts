import { resolve } from 'node:path';
import { FORMATS, type FormatName } from '../formats/index.ts';
import { readStart } from '../host/files.ts';
import { readReport } from '../report/read.ts';
import { EXIT } from '../report/status.ts';
import { sarifOptions } from '../runner/report/write.ts';
import { deliver } from './deliver.ts';

export interface RenderFlags {
  format: FormatName;
  out?: string;
  contract?: string;
  verbose?: boolean;
}

export function renderCommand(path: string, { format, out, contract, verbose }: RenderFlags): number {
  const report = readReport(path);
  const earlier = format === 'prometheus' && out ? String(readStart(resolve(out), 2 ** 20) ?? '') : '';
  deliver(
    (terminal) =>
      FORMATS[format](report, { ...terminal, verbose, earlier, reportFile: path, ...sarifOptions(contract) }),
    out,
    [path],
  );
  return EXIT.ok;
}
