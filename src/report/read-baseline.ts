// Opens a baseline, or a report in its place.
import { UsageError } from '../base/errors.ts';
import { plain } from '../base/escape.ts';
import { isMap, type Settings } from '../base/json.ts';
import { readStored } from '../base/read-json.ts';
import { fitting } from '../contract/schema-errors.ts';
import { isBaseline } from './baseline.ts';
import { migrateBaseline } from './migrations/baseline.ts';
import { BASELINE_VERSION } from './names.ts';
import { parseReport, refuseNewer } from './read.ts';
import { validator } from './schema/baseline-validator.ts';
import type { Baseline, Report } from './types.ts';

const MOST_DEPTH = 32;

const isDeeperThan = (levels: number, value: unknown): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner)));

function parseBaseline(stored: Settings, name: string): Baseline {
  refuseNewer(name, 'baseline', stored.schemaVersion, BASELINE_VERSION);
  const refusal = (why: string): UsageError => new UsageError(plain(`${name} is not a valid baseline: ${why}`));
  const value = fitting(validator, migrateBaseline(stored), refusal);
  if (value.run === 'complete' && value.configuration.observed === null)
    throw new UsageError(`${name} is not a valid baseline: a complete run has an observed view`);
  return value;
}

export function parseComparable(value: unknown, name: string): Baseline | Report {
  if (!isMap(value) || !('schemaVersion' in value))
    throw new UsageError(`${name} is neither a baseline nor a report; a run writes baseline.json and report.json`);
  if (isDeeperThan(MOST_DEPTH, value.configuration))
    throw new UsageError(`${name} is nested more than ${MOST_DEPTH} levels deep`);
  return isBaseline(value) ? parseBaseline(value, name) : parseReport(value, name);
}

export const readComparable = (path: string, what = 'baseline'): Baseline | Report =>
  parseComparable(readStored(path, what), path);
