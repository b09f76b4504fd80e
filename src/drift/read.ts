// Opens a baseline, or a report in its place.
import { UsageError } from '../errors.ts';
import { parseReport, readStored } from '../evidence/read.ts';
import type { Report } from '../evidence/report.ts';
import { BASELINE_VERSION, type Baseline, isBaseline } from './baseline.ts';
import { validate } from './validator.ts';
import { isRecord } from './values.ts';

const MOST_DEPTH = 32;

const isDeeperThan = (levels: number, value: unknown): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner)));

function parseBaseline(value: Baseline, name: string): Baseline {
  const version: unknown = value.schemaVersion;
  if (typeof version === 'number' && version > BASELINE_VERSION) {
    throw new UsageError(
      `${name} is a baseline of version ${version}, from a newer sandproof; this one reads version ${BASELINE_VERSION}. Upgrade sandproof`,
    );
  }
  if (!validate(value)) {
    const { instancePath, message, params } = validate.errors?.[0] ?? {};
    const key = params?.additionalProperty ? ` (${params.additionalProperty})` : '';
    throw new UsageError(`${name} is not a valid baseline: ${instancePath || 'it'} ${message}${key}`);
  }
  if (value.run === 'complete' && value.configuration.observed === null)
    throw new UsageError(`${name} is not a valid baseline: a complete run has an observed view`);
  return value;
}

export function parseComparable(value: unknown, name: string): Baseline | Report {
  if (!isRecord(value) || !('schemaVersion' in value))
    throw new UsageError(`${name} is neither a baseline nor a report; a run writes baseline.json and report.json`);
  if (isDeeperThan(MOST_DEPTH, value.configuration))
    throw new UsageError(`${name} is nested more than ${MOST_DEPTH} levels deep`);
  return isBaseline(value) ? parseBaseline(value, name) : parseReport(value, name);
}

export const readComparable = (path: string, what = 'baseline'): Baseline | Report =>
  parseComparable(readStored(path, what), path);
