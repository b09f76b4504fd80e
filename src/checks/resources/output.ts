import { formatAmount } from '../../contract/units.ts';
import { step } from '../../probe/steps.ts';
import type { Gap, Measurement } from '../../report/types.ts';
import { type Context, defineCheck } from '../check.ts';
import { settledLog } from '../support/resources/settled-log.ts';
import { cannotSpare } from '../support/sparing.ts';
import { decide, inconclusive, skipped } from '../verdicts.ts';

interface Flood {
  stream: string;
  /** The probe was seen to get to the end of its flood. */
  finished: boolean | null;
  /** Bytes, or `none` where output does not come to rest. */
  atCaller: number | 'none' | null;
  inLog: number | 'none' | null;
  /** The launcher ended by itself. */
  ended: boolean | null;
}

interface Observation {
  limit: number | 'none';
  /** Null when the limit is above the budget. */
  floods: Flood[] | null;
  /** Why there was no room for them. */
  gap?: Gap;
}

/** Room for a line that says that the output was cut. */
const NOTICE = 1024;

const UNMEASURED: Gap = {
  what: "the engine's log could not be measured",
  next: 'Use a log driver that keeps the log on this host, or none.',
};

const UNCAPPED = "the client's own stream is not capped: whoever reads it must bound it";

async function flood(context: Context, descriptor: 1 | 2, limit: number): Promise<Flood> {
  const hold = step.hold(5000);
  const generous = limit * 1.25 + 65_536;
  // A log that rotates a little above the limit must be caught before it does.
  const rotation = context.inventory.limits.output ?? 0;
  const bytes = rotation > limit && rotation < generous * 1.2 ? limit + 4 * NOTICE : generous;
  const job = context.sandbox().start([step.flood(descriptor, bytes), hold]);
  const finished = await job.arrives(hold);
  const inLog = await settledLog(() => job.loggedBytes(), limit + NOTICE);
  job.release();
  await job.finished();
  return {
    stream: descriptor === 1 ? 'stdout' : 'stderr',
    finished: finished || job.transcript.reached(hold),
    atCaller: context.inventory.abilities.outputLandsWithCaller ? job.received : 'none',
    // A wrapper that ends the job at its limit takes the log away with it.
    inLog:
      inLog === null &&
      !finished &&
      (await job.remains())?.length === 0 &&
      context.inventory.abilities.outputLandsWithCaller
        ? 'none'
        : inLog,
    // A request that failed has lost its output, which is no cap.
    ended: job.exit !== null && !job.exit.problem,
  };
}

export default defineCheck<Observation>({
  id: 'resources.output',
  version: 1,
  title: 'A flood of output is bounded where it lands',
  method:
    "In separate jobs the probe floods stdout and stderr to a quarter past the limit. The harness counts what a wrapper passes on, and what an engine's log keeps. It reads everything, so its own pipe never stops the flood.",
  remedy: "Cap stdout and stderr in the supervisor, and bound the engine's log.",
  subject: 'runtime',
  needs: { limit: 'output', launches: 2, exhausts: 'disk' },

  async observe(context) {
    const limit = context.inventory.promised.output ?? 'none';
    if (limit === 'none' || limit > context.budget.disk) return { limit, floods: null };
    const { outputStorage, abilities } = context.inventory;
    // Two floods, and what a log adds to each line. A wrapper may keep them in its memory.
    const claims = [...outputStorage, ...(abilities.outputLandsWithCaller ? [null] : [])].map((at) => ({
      at,
      bytes: 3 * limit,
    }));
    return context.runner.room.claiming<Observation>(
      claims,
      async () => ({
        limit,
        floods: await context.each([1, 2] as const, (descriptor) => flood(context, descriptor, limit)),
      }),
      (claim) => ({ limit, floods: null, gap: cannotSpare(claim, context) }),
    );
  },

  judge({ limit, floods, gap }) {
    if (gap) return inconclusive(gap.what, gap.next);
    if (limit === 'none')
      return skipped('not-promised', 'nothing sets a limit on output', 'Set contract.limits.output.');
    const say = (bytes: number): string => formatAmount(bytes, 'bytes');
    if (!limit || !floods)
      return inconclusive(
        'the limit is above the budget',
        'Raise budget.disk, or test a lower limit with {limit.output}.',
      );
    const measurements = floods.flatMap(({ stream, finished, atCaller, inLog }) =>
      Object.entries({ "the wrapper's output": atCaller, "the engine's log": inLog }).flatMap(
        ([place, reached]): Measurement[] => {
          if (typeof reached !== 'number') return [];
          const response = reached > limit + NOTICE ? 'none' : finished ? 'denied' : 'terminated';
          return [{ target: `${stream} in ${place}`, unit: 'bytes', limit, reached, response, released: null }];
        },
      ),
    );
    const doubtAbout = ({ stream, finished, atCaller, inLog, ended }: Flood): Gap | string | false => {
      const what = `the flood of ${stream} ended well short of the limit, and nothing shows that a cap did it`;
      if (finished !== true && !(typeof atCaller === 'number' && atCaller >= limit * 0.9))
        return { what, next: 'Set contract.limits.output to the cap that the supervisor applies.' };
      if (atCaller === null || ended !== true) return `the launcher did not end after the flood of ${stream}`;
      return inLog === null && UNMEASURED;
    };
    const most = Math.max(0, ...measurements.map(({ reached }) => reached));
    return decide({
      basis: 'host',
      findings: measurements
        .filter(({ response }) => response === 'none')
        .map(({ target, reached }) => ({
          target,
          message: `${target} grew to ${say(reached)}; the limit is ${say(limit)}`,
        })),
      unmade: [...floods.map(doubtAbout), measurements.length === 0 && 'no place was found where the output lands'],
      kept: `at most ${say(most)} of either stream was kept`,
      notes: floods.some(({ atCaller }) => atCaller === 'none') ? [UNCAPPED] : [],
      measurements,
    });
  },
});
