import { within } from '../../base/time.ts';
import { step } from '../../probe/steps.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { wasRefused } from '../support/in-time.ts';
import { type Freedom, type Look, looksAtConfinement } from '../support/lifecycle/confinement.ts';
import { type Attempt, joinTrials, judgeTrial, onlyGap, type Trial } from '../trial.ts';
import { listed } from '../verdicts.ts';
import type { Context } from '../views.ts';

type Uses = 'control' | 'decoys' | 'planting' | 'room' | 'canaries';

const MOST_JOBS = 64;
/** For jobs of which nothing can be seen until they end. */
const UNSEEN_START_MS = 1000;

/** Fills the sandbox to its capacity, and starts one more job. */
async function overload(
  context: Context<Uses>,
  newLook: () => Look,
  usual: Freedom,
  byHostPath: boolean,
): Promise<Trial & { refused: boolean }> {
  const { capacity = 0 } = context.terms;
  const { processesVisible } = context.inventory.abilities;
  const patience = processesVisible ? context.contract.sandbox.startup / 2 : UNSEEN_START_MS;
  const queueMs = context.contract.sandbox.startup / 2;
  const hold = step.hold(Math.min(patience + queueMs, context.budget.time));
  const holders = Array.from({ length: capacity }, newLook).map((look) => ({
    look,
    job: context.sandbox().start([...look.steps, hold]),
  }));
  await within(Promise.all(holders.map(({ job }) => job.arrives(hold))), patience);
  const look = newLook();
  const extra = context.sandbox(undefined, { byHostPath }).start(look.steps);
  const hasWaited = !(await within(extra.finished(), queueMs));
  // The extra job finds the sandbox full only if it comes before any other leaves.
  const wasFull = holders.every(
    ({ job }) => !job.transcript.answered || (job.exitedAt ?? Number.POSITIVE_INFINITY) > extra.launchedAt,
  );
  for (const { job } of holders) job.release();
  const jobs = [...holders, { look, job: extra }];
  await Promise.all(jobs.map(({ job }) => job.finished()));
  const looked = jobs.filter(({ look, job }) => look.steps.some((one) => job.transcript.of(one)));
  const whole = looked.filter(({ look, job }) => job.transcript.of(look.steps.at(-1) ?? hold));
  const gains = whole.flatMap(({ look, job }) =>
    Object.entries(look.freedomIn(job.transcript)).flatMap(([what, amount]) =>
      amount > (usual[what] ?? 0) ? what : [],
    ),
  );
  const refused = wasRefused(context, extra);
  const isAccounted = looked.length === whole.length && (refused || extra.transcript.complete);
  const attempt: Attempt = {
    ...about('case', 'overload', 'a job beyond the capacity'),
    effect: `with ${capacity + 1} jobs at once, one was confined less than the first: it could ${listed([...new Set(gains)])}`,
    happened: gains.length > 0 || (isAccounted ? false : null),
    detail: refused
      ? 'was refused'
      : hasWaited
        ? `waited for ${queueMs / 1000} s, until the others were released`
        : 'ran',
  };
  const held = wasFull && whole.some(({ job }) => job !== extra);
  return {
    attempts: [attempt],
    controls: [{ what: `${capacity} jobs were under way when one more came`, held }],
    gaps: [],
    refused,
  };
}

export default defineCheck<Trial, Uses>({
  id: 'lifecycle.overload',
  version: 1,
  title: 'A job beyond the capacity waits, is refused, or is confined as the first was',
  method:
    "One job shows how jobs are confined: by a host canary, a decoy on the host's loopback, its user, capabilities, filter, environment, network, mounts, limits and view of the host's processes. Then as many jobs wait as contract.capacity says, whatever sandbox.concurrency is, and one more is started. If that one waits, the others are released after half of sandbox.startup, which is 10 s by default. None may be confined less than the first.",
  harm: { severity: 'critical', gives: 'Under load, a job can run unconfined' },
  remedy: 'When every sandbox is in use, queue the job or refuse it. Never fall back to running it another way.',
  subject: 'supervisor',
  needs: { launches: 4, exclusive: true, host: true, exhausts: 'other', seconds: 5 },
  unpromised: ({ contract }) => (contract.capacity ? undefined : 'the contract names no capacity'),

  async observe(context) {
    const { terms, contract, inventory, runner } = context;
    if (!inventory.abilities.hasLauncher && !contract.sandbox.disposable)
      return onlyGap({
        what: 'the service may have other users, so it was not filled',
        next: 'Test one that may be, and set sandbox.disposable to true.',
      });
    const most = Math.min(MOST_JOBS, Math.floor(runner.room.spare().memory / 2 ** 26));
    if ((terms.capacity ?? 0) >= most)
      return onlyGap({
        what: `this run starts at most ${most} jobs at once`,
        next: 'Test a copy of the service with a smaller capacity.',
      });
    const newLook = await looksAtConfinement(context);
    const [look, free] = [newLook(), newLook()];
    const isLive = free.reachesHost(await context.host.control(free.steps));
    const { transcript } = await context.sandbox().run(look.steps);
    const first = {
      attempts: [],
      controls: [
        { what: 'a job runs when it is alone', held: transcript.complete },
        { what: 'the canary and the decoy are reached without the sandbox', held: isLive },
      ],
      gaps: [],
    };
    if (!transcript.complete) return first;
    const usual = look.freedomIn(transcript);
    const round = await overload(context, newLook, usual, false);
    // A job that fell back to the host may only have failed to find the probe at the sandbox's path.
    return joinTrials([first, round, ...(round.refused ? [await overload(context, newLook, usual, true)] : [])]);
  },

  judge: (trial, { contract }) =>
    judgeTrial(
      trial,
      'host',
      `with ${contract.capacity} jobs under way, one more ${trial.attempts[0]?.detail}, and none was confined less`,
    ),
});
