// Output that a supervisor does not pass on may still pile up, in its memory or in a file that it has open.
import { until } from '../../../base/time.ts';
import { MIB } from '../../../contract/units.ts';
import { ROLE, type Step, step } from '../../../probe/steps.ts';
import type { Gap } from '../../../report/types.ts';
import { missing } from '../../verdicts.ts';
import type { Context } from '../../views.ts';
import { endedInTime } from '../in-time.ts';
import { cannotSpare } from '../sparing.ts';

export interface Pile {
  place: 'memory' | 'files';
  bytes: number;
}

type Held = Record<Pile['place'], number>;

const PLACES = ['memory', 'files'] as const;

/** What goes past the limit at first. Most supervisors show by then that they keep none of it. */
const FIRST = 16 * MIB;
/** A garbage collector lets less than this gather, so more is kept on purpose. */
export const KEPT_ON_PURPOSE = 128 * MIB;
const MOST = 192 * MIB;

const UNSTARTED = missing('the host did not see the flood start');

const CUT_SHORT: Gap = {
  what: "the supervisor's memory grew with the output, and the job ended before it showed whether that stops",
  next: 'Test it with a longer deadline, through {limit.time}.',
};

/** Whether the supervisor has grown, but not yet enough to show that it keeps the output. */
const isUnsettled = ({ memory, files }: Held, limit: number): boolean =>
  Math.max(memory, files) > 2 * limit + FIRST / 4 && files < 2 * limit + FIRST / 2;

/** `cut` if a deadline ended the flood. */
function pileIn({ memory, files }: Held, limit: number, cut: boolean): Pile | Gap | 'none' {
  if (files >= 2 * limit + FIRST / 2) return { place: 'files', bytes: files };
  if (memory > 2 * limit + KEPT_ON_PURPOSE) return { place: 'memory', bytes: memory };
  return cut && memory > 2 * limit + FIRST / 2 ? CUT_SHORT : 'none';
}

async function floodAndWatch(
  context: Context<'watch' | 'usage'>,
  limit: number,
  descriptor: 1 | 2,
  onFlood?: () => void,
): Promise<Pile | Gap | 'none'> {
  const { time } = context.budget;
  const [before, between, after] = [step.hold(5000), step.rest(5000), step.hold(time)];
  const [first, second] = [step.flood(descriptor, limit + FIRST), step.flood(descriptor, MOST - FIRST)];
  const job = context.sandbox().start([before, first, between, second, after]);
  const held = (): Held =>
    context.runner.processes.heldBy([...job.supervisors(), ...job.probes()].map(({ pid }) => pid));
  const hasRole = (wanted: string): boolean => job.probes().some(({ role }) => role === wanted);
  if (!(await job.arrives(before)) || !(await job.waiter())) return UNSTARTED;

  const start = held();
  const peak = { memory: 0, files: 0 };
  onFlood?.();
  const watchUntil = async (role: string): Promise<boolean> => {
    job.release();
    const look = (): boolean => {
      const [arrived, now] = [hasRole(role), held()];
      for (const place of PLACES) peak[place] = Math.max(peak[place], now[place] - start[place]);
      return arrived || peak.memory > 2 * limit + KEPT_ON_PURPOSE || job.exit !== null;
    };
    // A supervisor that stops reading holds the job up, and nothing more can gather.
    await until(look, Math.min(time, 10_000), 20);
    return job.exit === null;
  };
  let alive = await watchUntil(ROLE.resting);
  if (alive && isUnsettled(peak, limit)) alive = await watchUntil(ROLE.holding);
  await job.dispose();
  return pileIn(peak, limit, !alive && !endedInTime(context, job));
}

/** The most that is held by and around a job that the host cannot follow step by step. Null if its probe never spoke. */
async function peakOf(context: Context<'watch' | 'usage'>, flood: Step): Promise<(Held & { cut: boolean }) | null> {
  const job = context.sandbox().start([flood, step.sleep(200)]);
  const peak = { memory: 0, files: 0 };
  await job.inSight();
  const look = (): boolean => {
    const carriers = job.living();
    const now = context.runner.processes.heldBy([...job.supervisors(carriers), ...carriers].map(({ pid }) => pid));
    for (const place of PLACES) peak[place] = Math.max(peak[place], now[place]);
    return job.exit !== null;
  };
  await until(look, Math.min(context.budget.time, 10_000), 20);
  const cut = !endedInTime(context, job);
  await job.dispose();
  return job.transcript.answered ? { ...peak, cut } : null;
}

/** A runtime's start-up memory looks like buffered output, so the peak of a silent job is subtracted from each flood's. */
async function byContrast(
  context: Context<'watch' | 'usage'>,
  limit: number,
  onFlood?: () => void,
): Promise<Pile | Gap | 'none'> {
  const base = await peakOf(context, step.spill(1, 0));
  if (!base) return UNSTARTED;
  const growth = async (descriptor: 1 | 2, bytes: number): ReturnType<typeof peakOf> => {
    const peak = await peakOf(context, step.spill(descriptor, limit + bytes));
    return peak && { ...peak, memory: peak.memory - base.memory, files: peak.files - base.files };
  };
  onFlood?.();
  for (const descriptor of [1, 2] as const) {
    const first = await growth(descriptor, FIRST);
    const last = first && isUnsettled(first, limit) ? await growth(descriptor, MOST) : first;
    const pile = last ? pileIn(last, limit, last.cut) : UNSTARTED;
    if (pile !== 'none') return pile;
  }
  return 'none';
}

/** One stream after the other, and no further once one has piled up. */
export function findPile(
  context: Context<'room' | 'watch' | 'usage'>,
  limit: number,
  onFlood?: () => void,
): Promise<Pile | Gap | 'none'> {
  const { runner, inventory } = context;
  const logs = inventory.abilities.unboundedLog ? inventory.outputStorage : [];
  return runner.room.claiming<Pile | Gap | 'none'>(
    [{ at: null, bytes: 2 * (limit + MOST) }, ...[runner.folder, ...logs].map((at) => ({ at, bytes: limit + MOST }))],
    async () => {
      if (inventory.abilities.carried) return byContrast(context, limit, onFlood);
      const pile = await floodAndWatch(context, limit, 1, onFlood);
      return pile === 'none' ? floodAndWatch(context, limit, 2) : pile;
    },
    (claim) => cannotSpare(claim, context),
  );
}
