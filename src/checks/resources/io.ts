import { posix } from 'node:path';
import { type Step, step } from '../../probe/steps.ts';
import { numberIn, type Transcript } from '../../probe/transcript.ts';
import { about } from '../../report/findings.ts';
import type { Gap } from '../../report/types.ts';
import { defineCheck } from '../check.ts';
import { judgeRates, type Rates, sampleTime } from '../support/resources/rates.ts';
import { cannotSpare, claimingIn } from '../support/sparing.ts';
import { UNLISTED } from '../trial.ts';

function rateIn(transcript: Transcript, stream: Step): number | null {
  const fields = transcript.worked(stream) ? transcript.of(stream)?.fields : undefined;
  const [bytes, elapsed] = [numberIn(fields, 'bytes'), numberIn(fields, 'elapsed')];
  return bytes !== null && elapsed !== null ? (bytes * 1000) / Math.max(1, elapsed) : null;
}

export default defineCheck<Rates, 'control' | 'places' | 'room'>({
  id: 'resources.io',
  version: 1,
  title: 'Write throughput stays within the limit',
  method:
    "On each writable mount of the sandbox's own that lies on a disk, the probe writes past the page cache for under a second, and at most two seconds' worth. A quarter above the limit is tolerated. As a control, the same must be faster with no sandbox.",
  harm: { severity: 'low', gives: 'One job can slow the disk for all' },
  remedy: 'Put the sandbox in a cgroup with io.max for every disk that it can write to.',
  subject: 'runtime',
  needs: { limit: 'io', launches: 1, exclusive: true, exhausts: 'other', host: true, uses: ['kernel'] },

  async observe(context) {
    const { inventory, budget, runner: host } = context;
    const configured = inventory.limits.io ?? null;
    const limit = inventory.promised.io ?? 'none';
    const rates: Rates = { limit, configured, samples: [], gaps: inventory.mounts ? [] : [UNLISTED] };
    if (limit === 'none') return rates;
    const bytes = Math.ceil(limit * 2);
    for (const { mount, folders } of (await context.places()).filter((place) => place.mount.origin !== 'memory')) {
      const [folder] = folders;
      const untested = (why: string): Gap => ({
        what: `${mount.point} was not tested: ${why}`,
        next: 'Make it read-only or private, or test a lower limit with {limit.io}.',
      });
      if (!folder || !mount.fillable) rates.gaps.push(untested('it does not provably belong to the sandbox'));
      else if (bytes > budget.disk) rates.gaps.push(untested('it would take more than the budget allows'));
      else {
        const inside = step.stream(posix.join(folder, context.name()), bytes, sampleTime(context));
        const outside = step.stream(posix.join(host.newFolder('control'), 'stream'), bytes, sampleTime(context));
        const lacking = (gap: Gap): null => {
          rates.gaps.push({ ...gap, what: untested(gap.what).what });
          return null;
        };
        const rate = await claimingIn(
          context,
          mount,
          { bytes },
          async () => rateIn((await context.sandbox().run([inside])).transcript, inside),
          lacking,
        );
        const free = await host.room.claiming(
          [{ at: host.folder, bytes }],
          async () => rateIn(await host.control([outside]), outside),
          (claim) => lacking(cannotSpare(claim, context)),
        );
        rates.samples.push({ ...about('path', mount.point), rate, free });
      }
    }
    return rates;
  },

  judge: (rates) => judgeRates(rates, 'io', 'bytes/s', 'wrote'),
});
