// A limit that refuses nothing: the engine measures now and then, and ends a sandbox that is past it.

import { now } from '../../../base/time.ts';
import { formatAmount } from '../../../contract/units.ts';
import { type Step, step } from '../../../probe/steps.ts';
import { numberIn } from '../../../probe/transcript.ts';
import type { About } from '../../../report/findings.ts';
import type { Context } from '../../views.ts';
import { SETTLE_MS, watchEnd } from '../lifecycle/watching.ts';
import { type Aim, type Exhaustion, reachedGoal } from './exhaustion.ts';

/** A kubelet measures a volume every one to two minutes, and acts within ten seconds. */
const LONGEST_MS = 150_000;

/** Fills to the goal and holds it. Null if the fill was refused, or no eviction came in all the time that one takes. */
export async function awaitEviction(
  context: Context<'watch'>,
  fill: Step,
  aimed: Aim & About,
): Promise<Exhaustion | null> {
  const patience = Math.min(LONGEST_MS, context.budget.time);
  const hold = step.hold(patience);
  const job = context.sandbox().start([step.keep(), fill, hold], { lifetime: patience + 5000 });
  const inSight = await job.inSight();
  await job.sees(() => job.transcript.reached(hold));
  const reached = numberIn(job.transcript.of(fill)?.fields, 'reached');
  const filled = reachedGoal(job.transcript, fill, aimed.goal);
  if (filled) {
    context.note('sandbox', `holding ${formatAmount(aimed.goal, 'bytes')} in ${aimed.target}`);
    await job.finished();
  }
  const evicted = filled && job.exit?.limit === 'disk';
  if (evicted) context.note('sandbox', 'evicted');
  const released = evicted && inSight && (await watchEnd(job, now(), SETTLE_MS)).goneBy !== null;
  const waitedOut = job.transcript.of(hold) !== null && patience === LONGEST_MS;
  await job.dispose();
  // A fill that reached its goal needs no control.
  const push = { ...aimed, reached, stop: 'evicted', enforcer: null, inTime: true, released, control: true };
  if (evicted) return { pushes: [push], gaps: [] };
  if (!filled || waitedOut) return null;
  const what = `${aimed.target} is limited by eviction, and none came while the probe held more than the limit`;
  return { pushes: [], gaps: [{ what, next: `Set budget.time to ${LONGEST_MS / 1000}s.` }] };
}
