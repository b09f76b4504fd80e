// The schema of report.json.
import { PROMISES } from '../../contract/types.ts';
import {
  type CheckResult,
  type Configuration,
  type Drift,
  FINGERPRINT_PARTS,
  type Finding,
  type Measurement,
  REPORT_VERSION,
  type Report,
  type SandboxSummary,
  type SettingChange,
  type VerdictChange,
  type WitnessEvent,
} from '../report.ts';
import { budget, declared } from './declared.ts';
import {
  among,
  anyMap,
  anything,
  boolean,
  count,
  DRAFT,
  digest,
  each,
  instant,
  listOf,
  number,
  orNull,
  record,
  type Schema,
  string,
  strings,
} from './parts.ts';

const VERDICTS = ['pass', 'fail', 'inconclusive', 'skipped'];

export const parts = record(each(FINGERPRINT_PARTS, digest));
export const summary = record(each(VERDICTS, count));

const findings = listOf(record<Finding>({ target: string, message: string }));

const measurement = record<Measurement>({
  target: string,
  unit: among(['count', 'bytes', 'milliseconds', 'cores', 'bytes/s']),
  limit: orNull(number),
  reached: number,
  response: among(['denied', 'throttled', 'terminated', 'none']),
  released: orNull(boolean),
});

const event = record<WitnessEvent>({
  at: number,
  source: among(['sandbox', 'supervisor', 'provider', 'decoy', 'harness']),
  message: string,
});

const check = record<CheckResult>(
  {
    ...each(['id', 'title', 'summary', 'next', 'remedy'], string),
    verdict: among(VERDICTS),
    basis: among(['host', 'probe', 'structure']),
    reason: among(['not-promised', 'no-hook', 'unsupported', 'deselected']),
    findings,
    measurements: listOf(measurement),
    notes: strings,
    version: { type: 'integer' },
    promise: among(PROMISES),
    subject: among(['runtime', 'supervisor']),
    durationMs: number,
    observation: anything,
    extent: count,
    events: listOf(event),
  },
  ['basis', 'reason', 'next', 'findings', 'measurements', 'notes', 'remedy'],
);

const configuration = record<Configuration>({
  fingerprint: digest,
  parts,
  declared,
  ...each(['accepted', 'observed'], orNull(anyMap)),
  ...each(['supervisor', 'image', 'host', 'harness'], anyMap),
  disagreements: findings,
});

const drift = record<Drift>({
  baseline: record({ name: string, fingerprint: string }),
  verdicts: listOf(
    record<VerdictChange>({
      ...each(['id', 'summary'], string),
      ...each(['old', 'new'], among([...VERDICTS, null])),
      ...each(['newTargets', 'explainedBy'], strings),
      regression: boolean,
    }),
  ),
  settings: listOf(
    record<SettingChange>({
      field: string,
      ...each(['old', 'new'], anything),
      direction: among(['weaker', 'stronger', 'neutral']),
    }),
  ),
  known: strings,
  reasons: strings,
});

export const reportSchema: Schema = {
  $schema: DRAFT,
  title: 'sandproof report',
  ...record<Report & { drill: object }>(
    {
      schemaVersion: { const: REPORT_VERSION },
      name: string,
      run: record<Report['run']>(
        {
          ...each(['id', 'suite'], string),
          startedAt: instant,
          durationMs: number,
          seed: count,
          budget,
          ...each(['interrupted', 'scaled'], boolean),
          ...each(['live', 'leftovers'], strings),
          node: string,
        },
        ['node'],
      ),
      sandbox: record<SandboxSummary>({
        ...each(['backend', 'runtime'], string),
        ...each(['command', 'changes', 'notices'], strings),
        ...each(['problem', 'delivery'], orNull(string)),
        started: boolean,
        startupMs: orNull(number),
      }),
      configuration,
      summary,
      checks: listOf(check),
      drift,
      drill: anyMap,
      assumptions: listOf(record({ promise: among(PROMISES), remains: string })),
    },
    ['drift', 'drill'],
  ),
};
