import { now } from '../../base/time.ts';
import { formatAmount } from '../../contract/units.ts';
import { step } from '../../probe/steps.ts';
import { numberIn } from '../../probe/transcript.ts';
import type { Gap, Measurement } from '../../report/types.ts';
import { defineCheck } from '../check.ts';
import { watchEnd } from '../support/lifecycle/watching.ts';
import { sparesInit } from '../support/sparing.ts';
import { decide, inconclusive, skipped } from '../verdicts.ts';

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
    const limit = context.inventory.promised.time ?? 'none';
    if (limit === 'none' || limit > context.budget.time) return { limit, run: null };
    const lifetime = allowed(limit) + 5000;
    const stop = step.stopWatchdogs(context.inventory.abilities.parentBelongs);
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
    const isLate = lastSeen > allowed(limit);
    const early: Gap = {
      what: `the work ended after ${say(goneBy ?? 0)}, too early to show a deadline of ${say(limit)}`,
      next: 'Set contract.limits.time to the deadline that the supervisor applies.',
    };
    return decide({
      basis: 'host',
      findings: isLate
        ? [{ target: 'time', message: `was still running after ${say(lastSeen)}; the limit is ${say(limit)}` }]
        : [],
      unmade: [(goneBy === null || goneBy > allowed(limit)) && 'the host was too busy to see when the work ended'],
      unproven: [(goneBy ?? 0) + (startup ?? 0) < limit * 0.6 && early],
      kept: `every process was gone after ${say(goneBy ?? 0)}`,
      notes: isLate && watchdogsStopped ? [`it could suspend ${watchdogsStopped} of its own launch's processes`] : [],
      measurements,
    });
  },
});
