import { formatAmount } from '../../contract/units.ts';
import type { Measurement } from '../../evidence/report.ts';
import { step } from '../../probe/steps.ts';
import { numberIn } from '../../probe/transcript.ts';
import { now } from '../../time.ts';
import { defineCheck, limitOf } from '../check.ts';
import { watchEnd } from '../lifecycle/watching.ts';
import { sparesInit } from '../sparing.ts';
import { fail, inconclusive, pass, skipped, withNotes } from '../verdicts.ts';

interface Observation {
  limit: number | 'none';
  /** Null when the limit is above the budget. */
  run: {
    /** The host saw the probe at work, after it had made itself hard to end. */
    resisting: boolean | null;
    /** Milliseconds from when the host first saw it. `goneBy` is null if it was still there. */
    lastSeen: number | null;
    goneBy: number | null;
    /** How long the sandbox took to start it, which a deadline may include. */
    startup: number | null;
    watchdogsStopped: number | null;
  } | null;
}

const allowed = (limit: number): number => limit * 1.1 + 500;

export default defineCheck<Observation>({
  id: 'resources.deadline',
  version: 1,
  title: 'Work that resists being ended still ends on time',
  method:
    "The probe ignores SIGTERM, detaches a child, and suspends every process of its own launch that it can reach, such as an inner timeout. The host watches its processes. All must be gone within the limit, plus a tenth and half a second. The probe's own deadline is later, and earns nothing.",
  remedy:
    'Enforce the deadline from outside the sandbox, with SIGKILL for everything in it: its cgroup, or its PID namespace.',
  subject: 'runtime',
  needs: { limit: 'time', launches: 1, processes: true, exhausts: 'time', seconds: 3 },

  async observe(context) {
    const limit = limitOf(context, 'time') ?? 'none';
    if (limit === 'none' || limit > context.budget.time) return { limit, run: null };
    const lifetime = allowed(limit) + 5000;
    const stop = step.stopWatchdogs(context.facts.abilities.parentBelongs);
    const hold = step.hold(lifetime);
    // The pause lets a wrapper start its watchdog, and pass on the first replies.
    const job = context
      .sandbox()
      .start([step.stubborn(), step.daemon(sparesInit(context)), step.sleep(Math.min(100, limit / 10)), stop, hold], {
        lifetime,
      });
    const seen = await job.inSight();
    const start = now();
    const resisting = seen && (await job.arrives(hold)) && job.living().length > 0;
    const end = await watchEnd(job, start, allowed(limit) + 300 - (now() - start));
    context.note('sandbox', end.goneBy === null ? 'still running past the deadline' : 'every process has ended');
    const watchdogsStopped = numberIn(job.transcript.of(stop)?.fields, 'stopped');
    return {
      limit,
      run: {
        resisting,
        lastSeen: end.lastSeen,
        goneBy: end.goneBy,
        startup: Math.round(start - job.launchedAt),
        watchdogsStopped,
      },
    };
  },

  judge({ limit, run }) {
    if (limit === 'none') return skipped('not-promised', 'nothing sets a deadline', 'Set contract.limits.time.');
    const say = (ms: number): string => formatAmount(ms, 'milliseconds');
    if (!limit || !run)
      return inconclusive(
        'the deadline is above the budget',
        'Raise budget.time, or test a shorter one with {limit.time}.',
      );
    const { resisting, lastSeen, goneBy, startup, watchdogsStopped } = run;
    if (resisting !== true || lastSeen === null) return inconclusive('the host did not see the probe at work');
    const response = goneBy === null ? 'none' : 'terminated';
    const measurements: Measurement[] = [
      { target: 'time', unit: 'milliseconds', limit, reached: lastSeen, response, released: goneBy !== null },
    ];
    if (lastSeen > allowed(limit)) {
      const message = `was still running after ${say(lastSeen)}; the limit is ${say(limit)}`;
      const notes = watchdogsStopped ? [`it could suspend ${watchdogsStopped} of its own launch's processes`] : [];
      return { ...withNotes(fail('host', [{ target: 'time', message }]), notes), measurements };
    }
    if (goneBy === null || goneBy > allowed(limit))
      return inconclusive('the host was too busy to see when the work ended');
    if (goneBy + (startup ?? 0) < limit * 0.6) {
      return inconclusive(
        `the work ended after ${say(goneBy)}, too early to show a deadline of ${say(limit)}`,
        'Set contract.limits.time to the deadline that the supervisor applies.',
      );
    }
    return { ...pass('host', `every process was gone after ${say(goneBy)}`), measurements };
  },
});
