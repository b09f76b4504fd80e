// What a run would do and cost, without starting anything.
import { selectBackend } from '../backends/index.ts';
import { hideUnusual } from '../base/secrets/known.ts';
import { redactJob, redactWords } from '../base/secrets/redact.ts';
import type { Budget, Limits } from '../contract/types.ts';
import { barredByContract } from './admission.ts';
import { JOBS_CHECK, type Prepared, type Request, resolveRequest } from './prepare.ts';
import { withSecrets } from './secrets.ts';

export interface PlannedCheck {
  id: string;
  /** Why it would not run. Null if it would. */
  skipped: string | null;
  /** Roughly. Shared checks ride on one launch. */
  launches: number | 'shared';
  /** The resource that it takes a little past its limit. */
  exhausts: string | null;
  hooks: string[];
}

export interface RunPlan {
  command: string[];
  backend: string;
  changes: string[];
  /** Ways to get the probe in, in the order in which they would be tried. */
  deliveries: string[];
  checks: PlannedCheck[];
  launches: number;
  limits: Limits;
  budget: Budget;
  /** Groups of real addresses that would be dialled. */
  live: string[];
  /** Whether the run would add nftables tables of its own. */
  intercept: boolean;
  /** The contract's evidence commands, which would run on the host. */
  evidence: string[][];
  /** The contract's jobs, which would run in the sandbox. */
  jobs: Record<string, string[]>;
}

export async function plan(request: Request): Promise<RunPlan> {
  const prepared = await resolveRequest(request);
  return withSecrets(prepared, () => planOf(prepared));
}

function planOf({
  loaded,
  command,
  cwd,
  folders,
  budget,
  checks,
  selected,
  live,
  intercept,
  agent,
}: Prepared): RunPlan {
  const { contract } = loaded;
  const backend = selectBackend({
    sandbox: contract.sandbox,
    command,
    cwd,
    folders,
    runId: 'plan',
    probeFolder: '{probe}',
    probePath: contract.sandbox.probe,
    inputKnown: contract.contract.input !== null,
    journal: { record: () => undefined, recordProcess: () => undefined },
    environment: {},
    node: null,
    agent: agent && { setup: agent, version: '', copies: {}, bareCopies: {} },
    signal: AbortSignal.abort(),
    onSecrets: () => undefined,
  });
  const planned = checks
    .filter(({ id }) => selected.has(id))
    .map((check): PlannedCheck => {
      const { launches, exhausts = null, hooks = [] } = check.needs;
      return {
        id: check.id,
        skipped: barredByContract(check, contract, selected)?.summary ?? null,
        launches,
        exhausts,
        hooks,
      };
    });
  const counts = planned.filter(({ skipped }) => !skipped).map(({ launches }) => launches);
  const own = counts.reduce<number>((sum, count) => sum + (count === 'shared' ? 0 : count), 0);
  const runsJobs = planned.some(({ id, skipped }) => id === JOBS_CHECK && !skipped);
  const jobs = Object.entries((runsJobs && contract.jobs) || {});
  return {
    command: hideUnusual(redactWords(command, folders)),
    backend: backend.kind,
    changes: backend.changes,
    deliveries: backend.deliveries().map(({ name }) => name),
    checks: planned,
    // The first launch surveys the sandbox. Source code may run it all again, with the native probe.
    launches: (1 + Number(counts.includes('shared')) + own) * (contract.sandbox.language ? 2 : 1),
    limits: contract.contract.limits,
    budget,
    live,
    intercept,
    evidence: Object.values(contract.evidence ?? {}).map((words) => redactWords(words, folders)),
    jobs: Object.fromEntries(jobs.map(([name, words]) => [name, redactJob(words, folders)])),
  };
}
