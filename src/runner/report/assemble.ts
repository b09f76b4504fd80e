// Puts a report together from the parts of a run.

import { hostname } from 'node:os';
import type { Backend } from '../../backends/backend.ts';
import { at } from '../../base/json.ts';
import { redactWords } from '../../base/secrets/redact.ts';
import { ASSUMPTIONS, type Check } from '../../checks/check.ts';
import { remoteNotice } from '../../checks/remote.ts';
import { PROMISES, promiseOf } from '../../contract/names.ts';
import { limitValues, mentions } from '../../contract/placeholders.ts';
import { remedyFor } from '../../remedies/index.ts';
import type { Situation } from '../../remedies/types.ts';
import { REPORT_VERSION } from '../../report/names.ts';
import { countVerdicts } from '../../report/status.ts';
import type { CheckResult, Configuration, Inventory, Report } from '../../report/types.ts';
import { HOST_UNSEEN } from '../../session/survey/conclude.ts';
import type { Survey } from '../../session/survey/survey.ts';
import type { Prepared } from '../prepare.ts';
import type { Outcome } from '../schedule.ts';

const IN_SOURCE =
  'Take that API away, or run the interpreter under permissions or in a sandbox of its own. A context of node:vm is no boundary.';

export function resultOf(
  check: Check,
  { judgement: { transient: _, ...judgement }, ...evidence }: Outcome,
  runtime: string,
  situation?: Situation,
): CheckResult {
  const { id, version, title, subject, mendedAs = id } = check;
  const { findings = [] } = judgement;
  const { severity = 'medium', gives } = (typeof check.harm === 'function' ? check.harm(findings) : check.harm) ?? {};
  const hasRoutes = at(evidence.observation, 'routes') !== null;
  const failure = judgement.verdict === 'fail' && {
    severity,
    ...(gives && { harm: gives }),
    remedy: remedyFor(mendedAs, runtime, situation, findings) ?? (hasRoutes ? IN_SOURCE : check.remedy),
  };
  const closing = judgement.verdict === 'inconclusive' && situation && remedyFor(id, runtime, situation);
  return {
    id,
    ...judgement,
    ...failure,
    ...(closing && { remedy: closing }),
    version,
    promise: promiseOf(id),
    title,
    subject,
    ...evidence,
  };
}

export interface Parts {
  prepared: Prepared;
  run: Pick<Report['run'], 'id' | 'startedAt' | 'durationMs' | 'interrupted' | 'leftovers' | 'unguarded'>;
  backend: Backend;
  runtime: string;
  survey: Survey | null;
  problem: string | null;
  configuration: Configuration;
  inventory: Inventory | undefined;
  checks: CheckResult[];
}

export function assembleReport({ prepared, run, backend, runtime, survey, problem, ...rest }: Parts): Report {
  const { loaded, command, templates, node, seed, suite, budget } = prepared;
  const scaled = Object.keys(limitValues(loaded.contract.contract.limits)).some((name) =>
    mentions([...command, ...templates], name),
  );
  return {
    schemaVersion: REPORT_VERSION,
    name: loaded.contract.name,
    run: {
      ...run,
      seed,
      suite,
      budget,
      scaled,
      live: prepared.live,
      ...(prepared.intercept && { intercept: true }),
      host: hostname(),
      ...(node && { node }),
    },
    sandbox: {
      backend: backend.kind,
      runtime,
      command: redactWords(command, prepared.folders),
      started: survey !== null,
      problem,
      startupMs: survey?.startupMs ?? null,
      delivery: survey?.delivery.name ?? null,
      changes: [...backend.changes, ...(survey?.delivery.changes ?? [])],
      lacks: survey?.inventory.abilities.lacks ?? [],
      said: survey?.said ?? [],
      notices: [
        ...(survey?.notices ?? []).filter((one) => !(loaded.contract.sandbox.remote && one === HOST_UNSEEN)),
        ...remoteNotice(rest.checks),
      ],
    },
    configuration: rest.configuration,
    ...(rest.inventory && { inventory: rest.inventory }),
    summary: countVerdicts(rest.checks),
    checks: rest.checks,
    assumptions: PROMISES.map((promise) => ({ promise, remains: ASSUMPTIONS[promise] })),
  };
}
