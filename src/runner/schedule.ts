// Runs checks: first those that can overlap, then one at a time those that need the machine to themselves.

import { availableParallelism, loadavg } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { ENGINE_STOPPED } from '../backends/engine/watch.ts';
import { messageOf } from '../base/errors.ts';
import type { Json } from '../base/json.ts';
import { extentOf } from '../base/json.ts';
import { now, within } from '../base/time.ts';
import type { Check } from '../checks/check.ts';
import { inconclusive } from '../checks/verdicts.ts';
import type { Judgement, WitnessEvent } from '../report/types.ts';
import { SANDBOX_DIED } from '../session/lasting.ts';
import { CheckGroup } from './check-group.ts';
import { openScope } from './context.ts';
import { JOBS_CHECK } from './prepare.ts';
import type { RunContext } from './run-context.ts';
import { judgeAndHide } from './secrets.ts';

export interface Outcome {
  judgement: Judgement;
  observation: Json;
  altered?: true;
  extent: number;
  events: WitnessEvent[];
  durationMs: number;
}

export interface Listener {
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

/** These outcomes keep no observation, since a replay would make a verdict from one. */
const WITHOUT_ENGINE = unobserved(
  inconclusive(ENGINE_STOPPED, 'Start the engine, run "sandproof clean", and run it again.'),
);

const WITHOUT_SANDBOX = unobserved(
  inconclusive(SANDBOX_DIED, 'See in its log why it ended, start it again, and run it again.'),
);

/** The run's own sandboxes keep every core busy, so only a load well above that is somebody else's. */
export function withLoad(judgement: Judgement, load: number, cores: number): Judgement {
  const next = `The load was ${load.toFixed(1)} on ${cores} cores, so run it again on a quieter machine.`;
  return load > cores + 4 ? { ...judgement, next } : judgement;
}

async function perform(run: RunContext, check: Check, group: CheckGroup, listener: Listener): Promise<Outcome> {
  const began = now();
  const { context, events, hung, failure, close } = openScope(run, check.id, group);
  listener.started(check);
  let observation: Json = null;
  let judgement: Judgement;
  let altered: true | undefined;
  try {
    const seen = JSON.parse(JSON.stringify(await check.observe(context))) as Json;
    ({ judgement, observation, altered } = judgeAndHide(check, seen, run.session.contract));
  } catch (error) {
    judgement = inconclusive(
      `the check could not be carried out: ${messageOf(error)}`,
      'Remove the cause, and run it again.',
    );
  }
  const [[hanging], failed] = [hung, failure()];
  if (hanging && judgement.verdict === 'inconclusive')
    judgement = { ...judgement, next: `See why ${hanging}, or give it a longer timeout.` };
  else if (judgement.transient && failed) judgement = { ...judgement, next: `See why ${failed}, and run it again.` };
  else if (judgement.transient) judgement = withLoad(judgement, loadavg()[0] ?? 0, availableParallelism());
  group.batch.leave();
  const [stopped] = await Promise.all([run.session.backend.engineStopped?.(), close()]);
  if (stopped) return WITHOUT_ENGINE;
  // The end of a sandbox that may be exhausted is one way in which its memory limit can hold.
  const mayDie = check.needs.exhausts === 'memory' && run.session.contract.sandbox.disposable;
  if ((await run.lasting.hasDied()) && !mayDie) return WITHOUT_SANDBOX;
  const durationMs = Math.round(now() - began);
  return { judgement, observation, ...(altered && { altered }), extent: extentOf(observation), events, durationMs };
}

/**
 * The shared checks form one group, those that wait for an agent's tool calls another, and every other check its own.
 * Long ones come first, and the seed breaks ties.
 */
function overlapping(run: RunContext, all: Check[]): Check[][] {
  const { agent } = run.session.contract.sandbox;
  const routes = all.filter(({ needs }) => agent && (needs.agents === 'routes' || needs.agents === 'only'));
  const checks = all.filter((check) => !routes.includes(check));
  const shared = checks.filter(({ needs }) => needs.launches === 'shared');
  const rank = ({ id, needs }: Check): number =>
    (needs.seconds ?? 0) + Number(needs.launches) / 2 + run.random(`order ${id}`, 0);
  const own = checks.filter(({ needs }) => needs.launches !== 'shared').sort((a, b) => rank(b) - rank(a));
  // One that also asks for a shared launch would have to wait for the rest of its group.
  const asking = routes.filter(({ needs }) => needs.launches === 'shared');
  const groups = [
    shared,
    routes.filter((check) => !asking.includes(check)),
    ...[...asking, ...own].map((one) => [one]),
  ];
  return groups.filter((group) => group.length > 0);
}

export async function runChecks(
  run: RunContext,
  checks: Check[],
  listener: Listener,
  signal: AbortSignal,
): Promise<void> {
  const again: Check[] = [];
  let engineStopped = false;
  const runGroup = async (members: Check[], alone: boolean): Promise<void> => {
    if (run.shared) await within(run.shared.underWay, HEAD_START_MS);
    if (signal.aborted) return;
    if (engineStopped) return members.forEach((check) => void listener.finished(check, WITHOUT_ENGINE));
    const crowding = !run.lasting.died && (await run.lasting.crowding());
    const barred = run.lasting.died
      ? WITHOUT_SANDBOX
      : crowding && unobserved(inconclusive(crowding, 'Test a copy that is idle.'));
    if (barred) return members.forEach((check) => void listener.finished(check, barred));
    const group = new CheckGroup(
      run,
      members.length,
      members.some((check) => again.includes(check)),
    );
    if (members[0]?.needs.launches === 'shared') run.shared ??= group;
    await Promise.all(
      members.map(async (check) => {
        const outcome = await perform(run, check, group, listener);
        // What a check sees after an interruption is the harness's clean-up.
        if (signal.aborted) return;
        engineStopped ||= outcome === WITHOUT_ENGINE;
        // Evidence that is missing, and only that, may be another check's doing. A verdict is never tried again.
        if (!alone && outcome.judgement.transient) again.push(check);
        else listener.finished(check, outcome);
      }),
    );
    await group.dispose();
  };
  const { job } = run.survey;
  const surveyEnded = run.slots.use(async () => (await job.finished(run.session.contract.sandbox.startup)).dispose());
  const { waiting, lifted } = run.overlap;
  const isAlone = ({ needs }: Check): boolean => Boolean(needs.exclusive) && !lifted.includes(needs.exclusive);
  const isWaiter = (check: Check): boolean => check.needs.waitsOut === true && waiting !== 'in turn' && !isAlone(check);
  const groups = overlapping(
    run,
    checks.filter((check) => !isAlone(check) && !isWaiter(check)),
  );
  const waiters = Promise.all(checks.filter(isWaiter).map((check) => runGroup([check], false)));
  waiters.catch(() => 'it is awaited below');
  const inSlot = async (members: Check[], index: number): Promise<void> => {
    // The jobs that wait go first in the queue, so that the other checks fill their time.
    if (index > 0 && checks.some(isWaiter)) await nextTurn();
    await run.slots.use(() => runGroup(members, false));
  };
  await Promise.all([surveyEnded, ...groups.map(inSlot)]);
  // What may end a sandbox that the others need comes last.
  const risk = ({ needs }: Check): number =>
    run.survey.inventory.abilities.existing ? ['processes', 'memory'].indexOf(needs.exhausts ?? '') : 0;
  const oneAtATime = async (some: Check[], alone: boolean): Promise<void> => {
    for (const check of some.sort((a, b) => risk(a) - risk(b))) await run.slots.use(() => runGroup([check], alone));
  };
  const exclusive = checks.filter(isAlone);
  // A check of the user's own, or one of their jobs, may do anything to the other sandboxes.
  const isEarly = ({ id, harm }: Check): boolean => waiting === 'throughout' && Boolean(harm) && id !== JOBS_CHECK;
  if (exclusive.some(isEarly)) await Promise.all(run.starting);
  await oneAtATime(exclusive.filter(isEarly), false);
  await waiters;
  await oneAtATime([...exclusive.filter((check) => !isEarly(check)), ...again], true);
}
