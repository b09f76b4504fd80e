// Opens a stored report. Its shape is checked here; its strings stay hostile.
import { isMap } from '../contract/section.ts';
import { UsageError } from '../errors.ts';
import { plain } from '../formats/escape.ts';
import { REPORT_VERSION, type Report } from './report.ts';
import { misfit, refuseNewer } from './schema/misfit.ts';
import { validate } from './schema/validator.ts';
import { parseStored, readBytes } from './stored.ts';

/** The JSON in a file. `what` names it in errors, as in "baseline". */
export function readStored(path: string, what: string): unknown {
  return parseStored(readBytes(path, what), path, what);
}

export function parseReport(value: unknown, name: string): Report {
  const refusal = (why: string): UsageError => new UsageError(plain(`${name} is not a sandproof report: ${why}`));
  if (!isMap(value) || value.schemaVersion === undefined) throw refusal('it has no schemaVersion');
  refuseNewer(name, 'report', value.schemaVersion, REPORT_VERSION);
  const fits: boolean = validate(value);
  if (!fits) throw refusal(misfit(validate.errors));
  const report = value as unknown as Report;
  const seen = new Set<string>();
  for (const { id } of report.checks) {
    if (seen.has(id)) throw refusal(`it holds the check ${id.slice(0, 80)} twice`);
    seen.add(id);
  }
  report.configuration.declared.owners ??= {};
  return report;
}

export function readReport(path: string): Report {
  return parseReport(readStored(path, 'report'), path);
}
