import { readReport } from '../evidence/read.ts';
import { EXIT } from '../evidence/status.ts';
import { sarifOptions } from '../evidence/write.ts';
import { FORMATS, type FormatName } from '../formats/index.ts';
import { deliver } from './deliver.ts';

export interface RenderFlags {
  format: FormatName;
  out?: string;
  contract?: string;
}

export function renderCommand(path: string, { format, out, contract }: RenderFlags): number {
  const report = readReport(path);
  deliver((terminal) => FORMATS[format](report, { ...terminal, ...sarifOptions(contract) }), out, [path]);
  return EXIT.ok;
}
