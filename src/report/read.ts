// Opens a stored report. Its shape is checked here; its strings stay hostile.

import { UsageError } from '../base/errors.ts';
import { plain } from '../base/escape.ts';
import { isMap } from '../base/json.ts';
import { readStored } from '../base/read-json.ts';
import { fitting } from '../contract/schema-errors.ts';
import { migrateReport } from './migrations/report.ts';
import { REPORT_VERSION } from './names.ts';
import { validator } from './schema/report-validator.ts';
import type { Report } from './types.ts';

export function refuseNewer(name: string, what: string, version: unknown, known: number): void {
  if (typeof version !== 'number' || version <= known) return;
  throw new UsageError(
    plain(
      `${name} is a ${what} of version ${version}, from a newer sandproof, and this one reads version ${known}; upgrade sandproof`,
    ),
  );
}

export function parseReport(value: unknown, name: string): Report {
  const refusal = (why: string): UsageError => new UsageError(plain(`${name} is not a sandproof report: ${why}`));
  if (!isMap(value) || value.schemaVersion === undefined) throw refusal('it has no schemaVersion');
  refuseNewer(name, 'report', value.schemaVersion, REPORT_VERSION);
  const report = fitting(validator, migrateReport(value), refusal);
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
