// A deadline that can be extended must still come, whenever the extension arrives.
import { now, sleep } from '../../../base/time.ts';
import { step } from '../../../probe/steps.ts';
import type { Context } from '../../views.ts';
import { watchEnd } from '../lifecycle/watching.ts';

export interface Renewal {
  /** The part of the limit after which the hook was run. */
  moment: number;
  /** Null unless the job was seen at work, and the hook ended. */
  outlived: boolean | null;
}

/** Most are close to the deadline, where a renewal meets the timer. */
const MOMENTS = [0.5, 0.9, 0.97, 1];

/** `patience` is how long a job may go on after its renewal. */
export function tryRenewals(
  context: Context<'watch' | 'renewal'>,
  limit: number,
  patience: number,
): Promise<Renewal[]> {
  const lifetime = limit + 2 * patience + 5000;
  return context.each(MOMENTS, async (moment) => {
    const sandbox = context.sandbox();
    const job = sandbox.start([step.stubborn(), step.hold(lifetime)], { lifetime });
    const seen = await job.inSight();
    await sleep(Math.max(0, limit * moment - (now() - job.launchedAt)));
    const hook = await context.supervisor.run('renew', { ...sandbox.values, pid: String(job.launcher.pid) });
    // The extension may be added to what was left.
    const { survivors } = await watchEnd(job, now(), patience + limit * (1 - moment));
    await job.dispose();
    return { moment, outlived: seen && hook.exit ? survivors > 0 : null };
  });
}
