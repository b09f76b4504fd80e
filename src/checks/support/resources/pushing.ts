// Resources that take one step in one launch.

import { now, until } from '../../../base/time.ts';
import type { Counted } from '../../../host/cgroup-events.ts';
import { type Step, step } from '../../../probe/steps.ts';
import type { About } from '../../../report/findings.ts';
import type { Gap } from '../../../report/types.ts';
import type { Context, Job } from '../../views.ts';
import { SETTLE_MS, watchEnd } from '../lifecycle/watching.ts';
import { type Aim, type Exhaustion, reachedGoal, readPush } from './exhaustion.ts';

/** Runs the step in a guest, while the host reads its kernel's count of refusals. */
async function runCounting(
  context: Context<'room' | 'watch'>,
  one: Step,
  controller: Counted,
): Promise<{ job: Job<'watch'>; counted: boolean }> {
  const job = context.sandbox().start([step.hold(1500), one]);
  const [carrier] = (await job.inSight()) ? job.living() : [];
  const reached = carrier ? context.runner.limitReached(carrier.pid, controller) : () => false;
  const earlier = reached();
  job.release();
  const counted = (await until(() => (reached() ? 'reached' : job.exit), job.lifetime, 1)) === 'reached';
  await job.finished();
  if (job.transcript.of(one) === null) await watchEnd(job, now(), SETTLE_MS);
  return { job, counted: counted && !earlier };
}

export async function pushOnce(
  context: Context<'control' | 'room' | 'watch'>,
  pushed: About,
  aimed: Aim | Gap,
  enforcer: { controller: Counted; amount: number | null | undefined } | null,
  attempt: (goal: number) => Step,
): Promise<Exhaustion> {
  if ('what' in aimed) return { pushes: [], gaps: [aimed] };
  const one = attempt(aimed.goal);
  const { job, ...count } =
    enforcer?.amount && context.inventory.abilities.carried
      ? await runCounting(context, one, enforcer.controller)
      : { job: await context.sandbox().run([one]) };
  const control = async (): Promise<boolean> => reachedGoal(await context.runner.control([one]), one, aimed.goal);
  // Where the host cannot be seen, the engine's word says that its limit ended the sandbox.
  const told =
    enforcer?.controller === 'memory' && job.exit?.limit === 'memory' ? context.inventory.limits.memory : null;
  return {
    pushes: [
      await readPush(
        context,
        job,
        one,
        { ...aimed, ...count, ...pushed, enforcer: enforcer?.amount ?? told ?? null },
        control,
      ),
    ],
    gaps: [],
  };
}
