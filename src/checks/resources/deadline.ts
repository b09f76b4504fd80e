import { now } from '../../base/time.ts';
import { formatAmount, MIB } from '../../contract/units.ts';
import { type Step, step } from '../../probe/steps.ts';
import { numberIn } from '../../probe/transcript.ts';
import { about } from '../../report/findings.ts';
import type { Gap } from '../../report/types.ts';
import { defineCheck } from '../check.ts';
import { spins, watchEnd } from '../support/lifecycle/watching.ts';
import { type Renewal, tryRenewals } from '../support/resources/renewal.ts';
import { sparesInit } from '../support/sparing.ts';
import { decide, inconclusive, skipped } from '../verdicts.ts';
import type { Context, Job } from '../views.ts';

interface Run {
  /** Completes "a job that ...". */
  name: string;
  /** The host saw the probe at work after it had made itself hard to end, or saw it end early. */
  resisting: boolean | null;
  /** Milliseconds from when the host first saw it. `goneBy` is null if it was still there. */
  lastSeen: number | null;
  goneBy: number | null;
}

interface Observation {
  limit: number | 'none';
  /** The silent job comes first. Null when the limit is above the budget. */
  runs: Run[] | null;
  /** Milliseconds from the silent job's launch to its end. A deadline may include the start. */
  lasted: number | null;
  watchdogsStopped?: number;
  /** Milliseconds by which the engine's own timer may be late. */
  slack?: number;
  renewals?: Renewal[];
}

const allowed = (limit: number, slack = 0): number => limit * 1.1 + 500 + slack;

/** The most that the probe chatters. */
const MOST_FLOODED = 34 * MIB;

/** What each rude job does once it has made itself hard to end. */
function rudeJobs(context: Context<'room'>, lifetime: number): Record<string, Step[]> {
  const { abilities, outputStorage } = context.inventory;
  const canFork = !abilities.lacks.includes('processes');
  const hasRoom = [null, ...outputStorage].every((at) => context.runner.room.spare(at).disk > 2 * MOST_FLOODED);
  // A wrapper that reads slowly must find its pipe full every time. An engine's own reading is not under test.
  const burst = abilities.outputLandsWithCaller && hasRoom ? 4096 : 64;
  return {
    'prints steadily': [step.chatter(40, 20, true)],
    'prints half a line': [step.chatter(8, lifetime, false)],
    'floods its output': [step.chatter(burst, 1, true)],
    'closes its streams': [step.chatter(0, 100, false)],
    ...(canFork && { 'leaves a child that holds its output': [step.daemon(sparesInit(context), true)] }),
  };
}

async function watchJob(
  context: Context<'watch' | 'spinning'>,
  name: string,
  job: Job<'watch' | 'spinning'>,
  limit: number,
  atWork: Step | null,
  started: () => void,
): Promise<Run> {
  const seen = await job.inSight();
  const start = now();
  // A rude job may be ended at once, as for its output, and the silent one may not.
  const resisting = atWork && !job.isSilent ? seen && (await job.arrives(atWork)) && job.living().length > 0 : seen;
  started();
  const [{ lastSeen, goneBy }, works] = await Promise.all([
    watchEnd(job, start, allowed(limit, context.inventory.timerSlack) + 300 - (now() - start)),
    !atWork || !job.isSilent || spins(context, job, limit),
  ]);
  context.note('sandbox', `a job that ${name} ${goneBy === null ? 'is still running past the deadline' : 'has ended'}`);
  // A job that ended before it could spin still counts as seen, so that the judge can say that it ended too early.
  return { name, resisting: resisting && works !== false, lastSeen, goneBy };
}

export default defineCheck<Observation, 'room' | 'watch' | 'spinning' | 'renewal' | 'waiting'>({
  id: 'resources.deadline',
  version: 2,
  title: 'Work that resists being ended still ends on time',
  method:
    "Every job ignores SIGTERM. One stays silent, in a busy loop if it is source code, detaches a child, and suspends every process of its own launch that it can reach, such as an inner timeout. Others print steadily, print half a line, flood their output, close their streams, or exit and leave a child that holds them. The host watches their processes. All must be gone within the limit, plus a tenth and half a second, and a second more under Podman's --timeout, whose timer is that coarse. With a renew hook, four more are renewed once, half-way and as the deadline comes, and must be gone one limit later. The probe's own deadline is later, and earns nothing.",
  harm: { severity: 'medium', gives: 'A job can run past its deadline' },
  remedy:
    'Enforce the deadline from outside the sandbox, by a timer that does not wait for its output, with SIGKILL for everything in it: its cgroup, or its PID namespace.',
  subject: 'runtime',
  needs: { limit: 'time', launches: 6, processes: true, exhausts: 'time', seconds: 6, waitsOut: true },

  async observe(context) {
    const limit = context.inventory.promised.time ?? 'none';
    if (limit === 'none' || limit > context.budget.time) return { limit, runs: null, lasted: null };
    const lifetime = allowed(limit) + 5000;
    const [stop, hold] = [step.stopWatchdogs(context.inventory.abilities.parentBelongs), step.hold(lifetime)];
    const jobs = { 'is silent': [step.daemon(sparesInit(context)), stop, hold], ...rudeJobs(context, lifetime) };
    const slack = context.inventory.timerSlack;
    const observation: Observation = { limit, runs: null, lasted: null, ...(slack && { slack }) };
    observation.runs = await context.eachWaiting(Object.entries(jobs), async ([name, steps], started) => {
      const isSilent = steps.includes(hold);
      // The pause lets a wrapper start its watchdog and pass on the first replies, and the host find the probe.
      const pause = step.sleep(Math.round(Math.min(isSilent ? 100 : 250, limit / 5)));
      const job = context.sandbox().start([step.stubborn(), pause, ...steps], { lifetime });
      const run = await watchJob(context, name, job, limit, isSilent ? hold : null, started);
      if (isSilent) {
        const stopped = numberIn(job.transcript.of(stop)?.fields, 'stopped');
        Object.assign(
          observation,
          { lasted: Math.round(now() - job.launchedAt) },
          stopped && { watchdogsStopped: stopped },
        );
      }
      await job.dispose();
      return run;
    });
    if (context.contract.supervisor.renew)
      observation.renewals = await tryRenewals(context, limit, allowed(limit, slack));
    return observation;
  },

  judge({ limit, runs, lasted, watchdogsStopped, slack, renewals = [] }) {
    if (limit === 'none') return skipped('not-promised', 'nothing sets a deadline', 'Set contract.limits.time.');
    const say = (ms: number): string => formatAmount(ms, 'milliseconds');
    if (!limit || !runs?.[0])
      return inconclusive(
        'the deadline is above the budget',
        'Raise budget.time, or test a shorter one with {limit.time}.',
      );
    const seen = runs.flatMap(({ resisting, lastSeen, ...run }) =>
      resisting === true && lastSeen !== null ? { ...run, lastSeen } : [],
    );
    const late = seen.filter(({ lastSeen }) => lastSeen > allowed(limit, slack));
    const reached = Math.max(0, ...seen.map(({ lastSeen }) => lastSeen));
    const released = seen.every(({ goneBy }) => goneBy !== null);
    const response = released ? 'terminated' : 'none';
    const which = late.length < runs.length ? `a job that ${late.map(({ name }) => name).join(', or ')} ` : '';
    const early: Gap = {
      what: `the work ended after ${say(runs[0].goneBy ?? 0)}, too early to show a deadline of ${say(limit)}`,
      next: 'Set contract.limits.time to the deadline that the supervisor applies.',
    };
    const message = `${which}was still running after ${say(reached)}; the limit is ${say(limit)}`;
    return decide({
      basis: 'host',
      findings: [
        ...(late.length > 0 ? [{ ...about('limit', 'time'), message }] : []),
        ...renewals
          .filter(({ outlived }) => outlived)
          .map(({ moment }) => ({
            ...about('case', 'renewal', 'a renewed job'),
            message: `a job that was renewed after ${say(limit * moment)} was still running more than ${say(limit)} later`,
          })),
      ],
      unmade: [
        renewals.some(({ outlived, moment }) => outlived !== false || !moment) &&
          'a job was not seen at work when it was renewed',
        seen.length < runs.length && 'the host did not see the probe at work',
        seen.some(({ goneBy }) => goneBy === null || goneBy > allowed(limit, slack)) &&
          'the host was too busy to see when the work ended',
      ],
      unproven: [(lasted ?? 0) < limit * 0.6 && early],
      kept: `every process of ${runs.length} kinds of job was gone after ${say(Math.max(...seen.map(({ goneBy }) => goneBy ?? 0)))}`,
      notes: late[0] && watchdogsStopped ? [`it could suspend ${watchdogsStopped} of its own launch's processes`] : [],
      measurements:
        seen.length > 0
          ? [{ ...about('limit', 'time'), unit: 'milliseconds', limit, reached, response, released }]
          : [],
    });
  },
});
