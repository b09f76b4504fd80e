// Puts a report together from the parts of a run.
import type { Backend } from '../backends/backend.ts';
import { redactWords } from '../base/secrets/redact.ts';
import { ASSUMPTIONS, type Check, promiseOf } from '../checks/check.ts';
import { limitValues, mentions } from '../contract/placeholders.ts';
import { PROMISES } from '../contract/types.ts';
import { remedyFor } from '../remedies/index.ts';
import type { Prepared } from '../runner/prepare.ts';
import type { Outcome } from '../runner/schedule.ts';
import type { Survey } from '../survey/survey.ts';
import { type CheckResult, type Configuration, REPORT_VERSION, type Report } from './report.ts';
import { countVerdicts } from './status.ts';

export function resultOf(check: Check, { judgement, ...evidence }: Outcome, runtime: string): CheckResult {
  const { id, version, title, subject } = check;
  const remedy = judgement.verdict === 'fail' ? { remedy: remedyFor(check, runtime) } : {};
  return { id, ...judgement, ...remedy, version, promise: promiseOf(id), title, subject, ...evidence };
}

export interface Parts {
  prepared: Prepared;
  run: Pick<Report['run'], 'id' | 'startedAt' | 'durationMs' | 'interrupted' | 'leftovers'>;
  backend: Backend;
  runtime: string;
  survey: Survey | null;
  problem: string | null;
  configuration: Configuration;
  checks: CheckResult[];
}

export function assembleReport({
  prepared,
  run,
  backend,
  runtime,
  survey,
  problem,
  configuration,
  checks,
}: Parts): Report {
  const { loaded, command, templates, node, seed, suite, budget } = prepared;
  const scaled = Object.keys(limitValues(loaded.contract.contract.limits)).some((name) =>
    mentions([...command, ...templates], name),
  );
  return {
    schemaVersion: REPORT_VERSION,
    name: loaded.contract.name,
    run: { ...run, seed, suite, budget, scaled, live: prepared.live, ...(node && { node }) },
    sandbox: {
      backend: backend.kind,
      runtime,
      command: redactWords(command, prepared.folders),
      started: survey !== null,
      problem,
      startupMs: survey?.startupMs ?? null,
      delivery: survey?.delivery.name ?? null,
      changes: [...backend.changes, ...(survey?.delivery.changes ?? [])],
      notices: survey?.notices ?? [],
    },
    configuration,
    summary: countVerdicts(checks),
    checks,
    assumptions: PROMISES.map((promise) => ({ promise, remains: ASSUMPTIONS[promise] })),
  };
}
