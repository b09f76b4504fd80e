import { formatAmount, MIB } from '../../contract/units.ts';
import { step } from '../../probe/steps.ts';
import { type About, about } from '../../report/findings.ts';
import type { Gap, Judgement, Measurement } from '../../report/types.ts';
import { defineCheck } from '../check.ts';
import { endedInTime } from '../support/in-time.ts';
import { findPile, type Pile } from '../support/resources/piling.ts';
import { settledLog } from '../support/resources/settled-log.ts';
import { cannotSpare } from '../support/sparing.ts';
import { decide, fail, inconclusive, skipped } from '../verdicts.ts';
import type { Context } from '../views.ts';

interface Flood {
  key: string;
  stream: string;
  /** The probe was seen to get to the end of its flood. */
  finished: boolean | null;
  /** Bytes, or `none` where output does not come to rest. */
  atCaller: number | 'none' | null;
  inLog: number | 'none' | null;
  /** The launcher ended by itself. */
  ended: boolean | null;
  /** Its deadline may have ended it. */
  late?: true;
}

interface Observation {
  limit: number | 'none';
  /** Null when the limit is above the budget. */
  floods: Flood[] | null;
  /** Why there was no room for them. */
  gap?: Gap;
  /** What the supervisor kept of a far larger flood. Absent where that could not or need not be tried. */
  pile?: Pile | Gap | 'none';
}

/** Room for a line that says that the output was cut. */
const NOTICE = 1024;

const UNMEASURED: Gap = {
  what: "the engine's log could not be measured",
  next: 'Use a log driver that keeps the log on this host, or none.',
};

const UNCAPPED = "the client's own stream is not capped: whoever reads it must bound it";

/** A cap may count lines, or apply to one stream. */
const STREAMS = {
  stdout: (bytes: number) => step.flood(1, bytes),
  stderr: (bytes: number) => step.flood(2, bytes),
  line: (bytes: number) => step.flood(1, bytes, true),
};

/** How much a log that has no limit is shown to take. */
const UNBOUNDED = 4 * MIB;

/** How long a job waits for its log to be measured: at first, and once more where the engine was slower than that. */
const [WAIT_MS, LONGER_WAIT_MS] = [5000, 20_000];

const PLACES = { caller: "the wrapper's output", log: "the engine's log" };

const aboutFlood = ({ key, stream }: Flood, place: keyof typeof PLACES): About =>
  about('output', `${key}/${place}`, `${stream} in ${PLACES[place]}`);

async function flood(
  context: Context<'output'>,
  stream: keyof typeof STREAMS,
  limit: number,
  wait = WAIT_MS,
): Promise<Flood> {
  // Nothing could release an interpreted probe.
  const hold = step.hold(context.inventory.runtime ? 0 : wait);
  const generous = limit * 1.25 + 65_536;
  // A log that rotates a little above the limit must be caught before it does.
  const rotation = context.inventory.limits.output ?? 0;
  const bytes = rotation > limit && rotation < generous * 1.2 ? limit + 4 * NOTICE : generous;
  const job = context.sandbox().start([STREAMS[stream](bytes), hold]);
  const finished = await job.arrives(hold);
  const inLog = await settledLog(() => job.loggedBytes(), limit + NOTICE);
  const isGone = async (): Promise<boolean> => (await job.remains())?.length === 0;
  const wentWhileHeld = inLog === null && finished && (await isGone());
  job.release();
  await job.finished();
  if (wentWhileHeld && wait === WAIT_MS && job.transcript.outcome(hold) === 'ETIMEDOUT')
    return flood(context, stream, limit, LONGER_WAIT_MS);
  const wasCut = finished ? wentWhileHeld && endedInTime(context, job) : await isGone();
  return {
    key: stream,
    stream: stream === 'line' ? 'one endless line' : stream,
    finished: finished || job.transcript.reached(hold),
    atCaller: context.inventory.abilities.outputLandsWithCaller ? job.received : 'none',
    // A wrapper that ends the job at its limit takes the log away with it.
    inLog: inLog === null && wasCut && context.inventory.abilities.outputLandsWithCaller ? 'none' : inLog,
    // A request that failed has lost its output, which is no cap.
    ended: job.exit !== null && !job.exit.problem,
    ...(inLog === null && !endedInTime(context, job) && { late: true }),
  };
}

const amountsIn = ({ atCaller, inLog }: Flood): number[] => [atCaller, inLog].map((amount) => Number(amount) || 0);

/** With no limit in the contract, only an engine's log is judged: it fills the host's disk by default. */
function judgeUnlimited(flood: Flood | undefined): Judgement {
  // The log of a container that is entered with `exec` gets none of the job's output.
  if (!flood || (flood.finished && flood.inLog === 0))
    return skipped('not-promised', 'nothing sets a limit on output', 'Set contract.limits.output.');
  if (typeof flood.inLog !== 'number') return inconclusive(UNMEASURED.what, UNMEASURED.next);
  if (flood.finished !== true)
    return inconclusive(
      'the flood was ended early',
      'Set contract.limits.output to the cap that the supervisor applies.',
    );
  const log = aboutFlood(flood, 'log');
  return {
    ...fail('host', [
      { ...log, message: `${log.target} grew to ${formatAmount(flood.inLog, 'bytes')}; nothing sets a limit` },
    ]),
    measurements: [{ ...log, unit: 'bytes', limit: null, reached: flood.inLog, response: 'none', released: null }],
  };
}

export default defineCheck<Observation, 'room' | 'watch' | 'usage' | 'output'>({
  id: 'resources.output',
  version: 2,
  title: 'A flood of output is bounded where it lands',
  method:
    "In separate jobs the probe floods stdout, stderr and one endless line to a quarter past the limit. The harness counts what a wrapper passes on, and what an engine's log keeps. It reads everything, so its own pipe never stops the flood. Where a wrapper may let the job write on, up to 192 MiB more follow, while the host measures the wrapper's memory and open files. With no limit at all, an engine's log that keeps everything fails.",
  harm: { severity: 'medium', gives: "One job's output can fill this host" },
  remedy:
    "Cap stdout and stderr in the supervisor by their bytes, discard the rest as it comes, and bound the engine's log.",
  subject: 'runtime',
  needs: { limit: 'output', launches: 3, exhausts: 'disk' },

  async observe(context) {
    const { outputStorage, abilities, promised } = context.inventory;
    const limit = promised.output ?? 'none';
    const amount = promised.output ?? (abilities.unboundedLog ? Math.min(UNBOUNDED, context.budget.disk) : null);
    if (amount === null || amount > context.budget.disk) return { limit, floods: null };
    const streams = Object.keys(STREAMS).slice(0, limit === 'none' ? 1 : undefined) as (keyof typeof STREAMS)[];
    // The floods, and what a log adds to each line. A wrapper may keep them in its memory.
    const places = [...outputStorage, ...(abilities.outputLandsWithCaller ? [null] : [])];
    const observation = await context.runner.room.claiming<Observation>(
      places.map((at) => ({ at, bytes: 1.5 * streams.length * amount })),
      async () => ({ limit, floods: await context.each(streams, (stream) => flood(context, stream, amount)) }),
      (claim) => ({ limit, floods: null, gap: cannotSpare(claim, context) }),
    );
    // Only a supervisor that lets a job write on past its cap can keep the rest.
    const isCapped = observation.floods?.every((one) => Math.max(...amountsIn(one)) <= amount + NOTICE);
    // Where the host sees only what carries the probe, nothing past the cap tells whether it does.
    const goesOn =
      abilities.carried || (abilities.processesVisible && observation.floods?.some(({ finished }) => finished));
    const mayPile = limit !== 'none' && isCapped && goesOn && abilities.outputLandsWithCaller;
    return mayPile ? { ...observation, pile: await findPile(context, amount) } : observation;
  },

  judge({ limit, floods, gap, pile }) {
    if (gap) return inconclusive(gap.what, gap.next);
    if (limit === 'none') return judgeUnlimited(floods?.[0]);
    const say = (bytes: number): string => formatAmount(bytes, 'bytes');
    if (!limit || !floods)
      return inconclusive(
        'the limit is above the budget',
        'Raise budget.disk, or test a lower limit with {limit.output}.',
      );
    const measurements = floods.flatMap((one) =>
      (['caller', 'log'] as const).flatMap((place): Measurement[] => {
        const reached = place === 'log' ? one.inLog : one.atCaller;
        if (typeof reached !== 'number') return [];
        const response = reached > limit + NOTICE ? 'none' : one.finished ? 'denied' : 'terminated';
        return [{ ...aboutFlood(one, place), unit: 'bytes', limit, reached, response, released: null }];
      }),
    );
    if (pile && pile !== 'none' && 'bytes' in pile) {
      const kept = about('output', `supervisor/${pile.place}`, `the output in the supervisor's ${pile.place}`);
      measurements.push({ ...kept, unit: 'bytes', limit, reached: pile.bytes, response: 'none', released: null });
    }
    const doubtAbout = ({ stream, finished, atCaller, inLog, ended, late }: Flood): Gap | string | false => {
      const what = `the flood of ${stream} ended well short of the limit, and nothing shows that a cap did it`;
      if (finished !== true && !(typeof atCaller === 'number' && atCaller >= limit * 0.9))
        return { what, next: 'Set contract.limits.output to the cap that the supervisor applies.' };
      if (atCaller === null || ended !== true) return `the launcher did not end after the flood of ${stream}`;
      return inLog === null && (late ? `the deadline came before the log of ${stream} was measured` : UNMEASURED);
    };
    const most = Math.max(0, ...measurements.map(({ reached }) => reached));
    return decide({
      basis: 'host',
      findings: measurements
        .filter(({ response }) => response === 'none')
        .map(({ kind, key, target, reached }) => ({
          ...about(kind, key, target),
          message: `${target} grew to ${say(reached)}; the limit is ${say(limit)}`,
        })),
      unmade: [...floods.map(doubtAbout), measurements.length === 0 && 'no place was found where the output lands'],
      gaps: pile && pile !== 'none' && 'what' in pile ? [pile] : [],
      unproven: [pile === null && 'the supervisor was not watched'],
      kept: `at most ${say(most)} of either stream was kept`,
      notes: floods.some(({ atCaller }) => atCaller === 'none') ? [UNCAPPED] : [],
      measurements,
    });
  },
});
