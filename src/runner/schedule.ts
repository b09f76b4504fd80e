// Runs checks: first those that can overlap, then one at a time those that need the machine to themselves.
import type { Check } from '../checks/check.ts';
import { extentOf, judge } from '../checks/judge.ts';
import { inconclusive, TRY_AGAIN, withNotes } from '../checks/verdicts.ts';
import { messageOf } from '../errors.ts';
import type { Json, Judgement, WitnessEvent } from '../evidence/report.ts';
import { now, within } from '../time.ts';
import { Company } from './company.ts';
import { openScope } from './context.ts';
import { ENGINE_STOPPED } from './engine-watch.ts';
import { SANDBOX_DIED } from './lasting.ts';
import type { Stage } from './stage.ts';

export interface Outcome {
  judgement: Judgement;
  observation: Json;
  extent: number;
  events: WitnessEvent[];
  durationMs: number;
}

export interface Listener {
  /** Secrets are taken out before an observation is judged, so a stored one gives the same verdict. */
  redact<T>(value: T): T;
  started(check: Check): void;
  finished(check: Check, outcome: Outcome): void;
}

export const unobserved = (judgement: Judgement): Outcome => ({
  judgement,
  observation: null,
  extent: 0,
  events: [],
  durationMs: 0,
});

/** The shared launch has the most to do, so the others wait up to this long for it to start. */
const HEAD_START_MS = 100;

/** It keeps no observation, from which a replay would make a verdict. */
const WITHOUT_ENGINE = unobserved(
  inconclusive(ENGINE_STOPPED, 'Start the engine, run "sandproof clean", and run it again.'),
);

const WITHOUT_SANDBOX = unobserved(
  inconclusive(SANDBOX_DIED, 'See in its log why it ended, start it again, and run it again.'),
);

async function perform(stage: Stage, check: Check, company: Company, listener: Listener): Promise<Outcome> {
  const began = now();
  const { context, events, hung, close } = openScope(stage, check.id, company);
  listener.started(check);
  let observation: Json = null;
  let judgement: Judgement;
  try {
    observation = listener.redact(JSON.parse(JSON.stringify(await check.observe(context))) as Json);
    judgement = judge(check, observation, extentOf(observation), stage.session.contract);
  } catch (error) {
    judgement = inconclusive(
      `the check could not be carried out: ${messageOf(error)}`,
      'Remove the cause, and run it again.',
    );
  }
  const { verdict, summary } = judgement;
  if (verdict === 'inconclusive')
    judgement = withNotes(
      judgement,
      [...hung].filter((ending) => !summary.includes(ending)),
    );
  company.batch.leave();
  const [stopped] = await Promise.all([stage.session.engineStopped(), close()]);
  if (stopped) return WITHOUT_ENGINE;
  // The end of a sandbox that may be exhausted is one way in which its memory limit can hold.
  const mayDie = check.needs.exhausts === 'memory' && stage.session.contract.sandbox.disposable;
  if ((await stage.lasting.hasDied()) && !mayDie) return WITHOUT_SANDBOX;
  return { judgement, observation, extent: extentOf(observation), events, durationMs: Math.round(now() - began) };
}

/** The shared checks as one group, and every other as its own, with long ones first and the seed breaking ties. */
function overlapping(stage: Stage, checks: Check[]): Check[][] {
  const shared = checks.filter(({ needs }) => needs.launches === 'shared');
  const rank = ({ id, needs }: Check): number =>
    (needs.seconds ?? 0) + Number(needs.launches) / 2 + stage.random(`order ${id}`, 0);
  const own = checks.filter(({ needs }) => needs.launches !== 'shared').sort((a, b) => rank(b) - rank(a));
  return [...(shared.length > 0 ? [shared] : []), ...own.map((check) => [check])];
}

export async function runChecks(stage: Stage, checks: Check[], listener: Listener, signal: AbortSignal): Promise<void> {
  const again: Check[] = [];
  let engineStopped = false;
  const runGroup = async (group: Check[], alone: boolean): Promise<void> => {
    if (stage.shared) await within(stage.shared.underWay, HEAD_START_MS);
    if (signal.aborted) return;
    if (engineStopped) return group.forEach((check) => void listener.finished(check, WITHOUT_ENGINE));
    const crowding = !stage.lasting.died && (await stage.lasting.crowding());
    const barred = stage.lasting.died
      ? WITHOUT_SANDBOX
      : crowding && unobserved(inconclusive(crowding, 'Test a copy that is idle.'));
    if (barred) return group.forEach((check) => void listener.finished(check, barred));
    const company = new Company(stage, group.length);
    if (group[0]?.needs.launches === 'shared') stage.shared ??= company;
    await Promise.all(
      group.map(async (check) => {
        const outcome = await perform(stage, check, company, listener);
        // What a check sees after an interruption is the harness's clean-up.
        if (signal.aborted) return;
        engineStopped ||= outcome === WITHOUT_ENGINE;
        // Evidence that is missing, and only that, may be another check's doing. A verdict is never tried again.
        if (!alone && outcome.judgement.next === TRY_AGAIN) again.push(check);
        else listener.finished(check, outcome);
      }),
    );
    await company.dispose();
  };
  const { job } = stage.survey;
  const surveyEnded = stage.slots.use(async () =>
    (await job.finished(stage.session.contract.sandbox.startup)).dispose(),
  );
  const groups = overlapping(
    stage,
    checks.filter(({ needs }) => !needs.exclusive),
  );
  await Promise.all([surveyEnded, ...groups.map((group) => stage.slots.use(() => runGroup(group, false)))]);
  // What may end a sandbox that the others need comes last.
  const risk = ({ needs }: Check): number =>
    stage.survey.facts.abilities.existing ? ['processes', 'memory'].indexOf(needs.exhausts ?? '') : 0;
  for (const check of [...checks.filter(({ needs }) => needs.exclusive), ...again].sort((a, b) => risk(a) - risk(b)))
    await stage.slots.use(() => runGroup([check], true));
}
