// Limits on a rate. A slow machine looks like a limit, so the same work must go faster with no sandbox.

import { formatAmount, type Unit } from '../../../contract/units.ts';
import type { About } from '../../../report/findings.ts';
import { about } from '../../../report/findings.ts';
import type { Gap, Judgement, Measurement } from '../../../report/types.ts';
import { decide, inconclusive, skipped } from '../../verdicts.ts';
import type { Context } from '../../views.ts';

export interface Rates {
  limit: number | 'none';
  /** The kernel's own limit, if the host saw one. */
  configured: number | null;
  /** The host read that limit in the workload's own cgroup, where it binds all of the work. */
  enforced?: boolean;
  samples: (About & { rate: number | null; free: number | null })[];
  gaps: Gap[];
}

/** Several of the kernel's accounting periods, and well inside the sandbox's deadline. */
export const sampleTime = (context: Context): number =>
  Math.round(Math.min(900, (context.inventory.promised.time ?? 2000) * 0.4));

/** A sample starts with one period's allowance in hand. */
export const tolerated = (limit: number): number => limit * 1.25;

export function judgeRates(
  { limit, configured, enforced, samples, gaps }: Rates,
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
  const measurements = samples.flatMap(({ rate, free: _, ...sampled }): Measurement | [] =>
    rate === null
      ? []
      : { ...sampled, unit, limit, reached: rate, response: rate > most ? 'none' : 'throttled', released: null },
  );
  const doubtAbout = ({ target, rate, free }: Rates['samples'][number]): string | false => {
    if (loose)
      return `the quota is ${say(configured)}, above the limit of ${say(limit)}, but the probe did not get past the limit`;
    if (!rate || !free) return `the probe did not report on ${target}`;
    if (configured === null && rate > limit * 1.15)
      return `${verb} ${say(rate)} (${target}), and no quota was seen that would keep it to ${say(limit)}`;
    const isSlow = free <= tolerated(limit) || (configured === null && free < rate * 2.5);
    return isSlow && !enforced && `that shows no limit, since this machine reached only ${say(free)} with no sandbox`;
  };
  const fastest = Math.max(0, ...measurements.map(({ reached }) => reached));
  return decide({
    basis: samples.length > 0 ? 'probe' : 'structure',
    findings: measurements
      .filter(({ response }) => response === 'none')
      .map(({ kind, key, target, reached }) => ({
        ...about(kind, key, target),
        message: `${verb} ${say(reached)} (${target}); the limit is ${say(limit)}`,
      })),
    gaps,
    unproven: samples.map(doubtAbout),
    kept: samples.length > 0 ? `${verb} ${say(fastest)}, within ${say(limit)}` : 'no mount on a disk is writable',
    measurements,
    notes: samples.flatMap(({ free }) =>
      enforced && free && free <= tolerated(limit)
        ? `this machine reached only ${say(free)} with no sandbox, so the pass rests on the quota that the host read in the workload's cgroup`
        : [],
    ),
  });
}
