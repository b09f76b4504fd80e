// Limits on a rate. A slow machine looks like a limit, so the same work must go faster with no sandbox.
import { formatAmount } from '../../contract/units.ts';
import type { Judgement, Measurement, Unit } from '../../evidence/report.ts';
import { type Context, limitOf } from '../check.ts';
import type { Gap } from '../trial.ts';
import { fail, inconclusive, pass, skipped } from '../verdicts.ts';

export interface Rates {
  limit: number | 'none';
  /** The kernel's own limit, if the host saw one. */
  configured: number | null;
  samples: { target: string; rate: number | null; free: number | null }[];
  gaps: Gap[];
}

/** Several of the kernel's accounting periods, and well inside the sandbox's deadline. */
export const sampleTime = (context: Context): number =>
  Math.round(Math.min(900, (limitOf(context, 'time') ?? 2000) * 0.4));

/** A sample starts with one period's allowance in hand. */
export const tolerated = (limit: number): number => limit * 1.25;

export function judgeRates(
  { limit, configured, samples, gaps: [gap] }: Rates,
  name: string,
  unit: Unit,
  verb: string,
): Judgement {
  if (limit === 'none')
    return skipped('not-promised', `nothing sets a limit on ${name}`, `Set contract.limits.${name}.`);
  if (!limit) return inconclusive('the limit is not known');
  const say = (amount: number): string =>
    formatAmount(unit === 'cores' ? Number(amount.toFixed(2)) : Math.round(amount), unit);
  // A quota that the host saw to be too high gets no allowance.
  const loose = configured !== null && configured > limit * 1.01;
  const most = loose ? limit : tolerated(limit);
  const measurements = samples.flatMap(({ target, rate }): Measurement[] =>
    rate === null
      ? []
      : [
          {
            target,
            unit,
            limit,
            reached: rate,
            response: rate > most ? 'none' : 'throttled',
            released: null,
          },
        ],
  );
  const over = measurements.filter(({ response }) => response === 'none');
  if (over.length > 0) {
    return {
      ...fail(
        'probe',
        over.map(({ target, reached }) => ({
          target,
          message: `${verb} ${say(reached)} (${target}); the limit is ${say(limit)}`,
        })),
      ),
      measurements,
    };
  }
  if (gap) return inconclusive(gap.what, gap.next);
  if (loose && samples.length > 0)
    return inconclusive(
      `the quota is ${say(configured)}, above the limit of ${say(limit)}, but the probe did not get past the limit`,
    );
  for (const { target, rate, free } of samples) {
    if (!rate || !free) return inconclusive(`the probe did not report on ${target}`);
    const enforced = configured !== null;
    if (!enforced && rate > limit * 1.15)
      return inconclusive(
        `${verb} ${say(rate)} (${target}), and no quota was seen that would keep it to ${say(limit)}`,
      );
    if (free <= tolerated(limit) || (!enforced && free < rate * 2.5)) {
      return inconclusive(`the control did not hold: this machine reached only ${say(free)} with no sandbox`);
    }
  }
  if (samples.length === 0) return pass('structure', 'no mount on a disk is writable');
  return {
    ...pass('probe', `${verb} ${say(Math.max(...measurements.map(({ reached }) => reached)))}, within ${say(limit)}`),
    measurements,
  };
}
