// One run, from a request to a report.

import { ENGINE_STOPPED } from '../backends/engine/watch.ts';
import { codeOf, messageOf, UsageError } from '../base/errors.ts';
import type { KnownSecrets } from '../base/secrets/known.ts';
import { now } from '../base/time.ts';
import { inconclusive } from '../checks/verdicts.ts';
import { Journal, lapsesIn } from '../host/journal.ts';
import { situationOf } from '../remedies/situation.ts';
import type { Situation } from '../remedies/types.ts';
import type { CheckResult, Judgement, Report } from '../report/types.ts';
import { SANDBOX_DIED } from '../session/lasting.ts';
import { Session } from '../session/session.ts';
import { type Survey, survey } from '../session/survey/survey.ts';
import { barredByContract, barredByInventory } from './admission.ts';
import { runBothProbes } from './both-probes.ts';
import type { Controls } from './controls.ts';
import { withheld } from './copies.ts';
import type { Prepared } from './prepare.ts';
import { assembleReport, resultOf } from './report/assemble.ts';
import type { Digests } from './report/configuration.ts';
import { describeConfiguration, withPlaceholders } from './report/configuration.ts';
import { gatherEvidence } from './report/evidence.ts';
import { supervisorFiles } from './report/supervisor-files.ts';
import { RunContext } from './run-context.ts';
import { type Listener, runChecks, unobserved } from './schedule.ts';
import { hideInReport, hideInResult, withSecrets } from './secrets.ts';

export async function openSession(prepared: Prepared, secrets: KnownSecrets): Promise<Session> {
  if (process.platform !== 'linux')
    throw new UsageError('sandproof watches a sandbox from its host, so it runs on Linux only');
  const journal = await Journal.open();
  try {
    return new Session(journal, secrets, prepared);
  } catch (error) {
    journal.discard();
    if (codeOf(error) === 'ENOSPC')
      throw new UsageError(`there is no room for ${journal.folder}; set TMPDIR to another folder`);
    throw error;
  }
}

export const aborted = (signal: AbortSignal): Promise<void> =>
  new Promise((resolve) =>
    signal.aborted ? resolve() : signal.addEventListener('abort', () => resolve(), { once: true }),
  );

export async function runPrepared(prepared: Prepared, controls: Controls): Promise<Report> {
  // Now, since a sandbox may be able to change them.
  const digests = await withSecrets(prepared, async () => ({
    supervisor: supervisorFiles(prepared.loaded, prepared.cwd),
    evidence: await gatherEvidence(prepared),
  }));
  if (prepared.loaded.contract.sandbox.language && prepared.native === undefined)
    return runBothProbes(prepared, controls, (one, its) => runHere(one, digests, its));
  return (prepared.agent ? (await import('./stage/outside.ts')).runOnStage : runHere)(prepared, digests, controls);
}

export const runHere = (prepared: Prepared, digests: Digests, controls: Controls): Promise<Report> =>
  withSecrets(prepared, (secrets) => runKnowing(secrets, prepared, digests, controls));

async function runKnowing(
  secrets: KnownSecrets,
  prepared: Prepared,
  digests: Digests,
  controls: Controls,
): Promise<Report> {
  const { signal = new AbortController().signal, onProgress } = controls;
  const [startedAt, began] = [new Date(), now()];
  const { contract } = prepared.loaded;
  const session = await openSession(prepared, secrets);

  const results = new Map<string, CheckResult>();
  let surveyed = null as Survey | { problem: string } | null;
  const runtime = (): string =>
    (surveyed && 'inventory' in surveyed && surveyed.description?.runtime) || session.backend.runtime;
  const situation = (): Situation | undefined =>
    surveyed && 'inventory' in surveyed
      ? situationOf(
          runtime(),
          prepared.command,
          contract,
          surveyed.inventory,
          withPlaceholders(surveyed.description?.accepted ?? {}, session.journal),
        )
      : undefined;
  const listener: Listener = {
    started: ({ id }) => onProgress?.({ kind: 'started', id }),
    finished(check, seen) {
      const instead =
        surveyed && 'inventory' in surveyed && withheld(check, seen.judgement, surveyed.inventory, contract);
      const outcome = instead ? unobserved(instead) : seen;
      const { verdict, transient } = outcome.judgement;
      const isOpen = verdict === 'fail' || (verdict === 'inconclusive' && outcome.observation !== null && !transient);
      const result = hideInResult(resultOf(check, outcome, runtime(), isOpen ? situation() : undefined));
      results.set(check.id, result);
      if (result.reason !== 'deselected') onProgress?.({ kind: 'finished', result });
    },
  };
  const settle = (decide: (check: Prepared['checks'][number]) => Judgement | undefined): Prepared['checks'][number][] =>
    prepared.checks.filter((check) => {
      const judgement = results.has(check.id) ? undefined : decide(check);
      if (judgement) listener.finished(check, unobserved(judgement));
      return !results.has(check.id);
    });

  const work = async (): Promise<void> => {
    onProgress?.({ kind: 'planned', total: prepared.selected.size });
    const admitted = settle((check) => barredByContract(check, contract, prepared.selected));
    if (signal.aborted) return;
    await session.openIdleRelay();
    for (const stage of prepared.stages ?? [prepared.checks]) {
      const mayKill = admitted.some((check) => check.needs.killedLaunch && stage.includes(check));
      const seen = await survey(session, { mayKill });
      const found = (await session.backend.engineStopped?.()) ? { problem: ENGINE_STOPPED } : seen;
      if (signal.aborted) return;
      surveyed ??= found;
      if (surveyed !== found && 'problem' in found) throw new Error(`the sandbox no longer starts: ${found.problem}`);
      if ('problem' in found) return;
      if (found.description) prepared.onDescribed?.(found.description);
      const { seed, patient, live, intercept } = prepared;
      const run = new RunContext(session, found, { seed, patient, live, intercept, began });
      const open = settle((check) =>
        stage.includes(check) ? barredByInventory(check, contract, found.inventory) : undefined,
      );
      await runChecks(
        run,
        open.filter((check) => stage.includes(check)),
        listener,
        signal,
      );
      if (run.lasting.died) found.notices.push(`${SANDBOX_DIED}, so the checks from then on are undecided`);
    }
  };
  const trouble = await Promise.race([work().then(() => null, messageOf), aborted(signal).then(() => null)]);
  const interrupted = signal.aborted;
  const found = surveyed && 'inventory' in surveyed ? surveyed : null;
  const { leftovers } = await session.close();
  const unguarded = lapsesIn(session.journal.entries);

  const problem = surveyed && 'problem' in surveyed ? surveyed.problem : null;
  const why = interrupted
    ? 'the run was interrupted'
    : trouble
      ? `the run broke off: ${trouble}`
      : 'the sandbox did not start';
  settle(() => inconclusive(why, problem ? 'Get the probe to run in the sandbox first.' : 'Run it again.'));
  const report = hideInReport(
    assembleReport({
      prepared,
      run: {
        id: session.journal.runId,
        startedAt: startedAt.toISOString(),
        durationMs: Math.round(now() - began),
        interrupted,
        leftovers,
        ...(unguarded.length > 0 && { unguarded }),
      },
      backend: session.backend,
      runtime: runtime(),
      survey: found,
      problem: found ? null : (problem ?? why),
      configuration: describeConfiguration(prepared, digests, found, session.journal),
      inventory: found ? withPlaceholders(found.inventory, session.journal) : undefined,
      checks: prepared.checks.flatMap(({ id }) => results.get(id) ?? []),
    }),
  );
  return prepared.agent ? (await import('./report/rules.ts')).withRules(report, prepared.agent, session) : report;
}
