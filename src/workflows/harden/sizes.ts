// Limits from what the jobs used.
import { totalmem } from 'node:os';
import type { JobRun } from '../../checks/support/resources/own-job.ts';
import { MIB } from '../../contract/units.ts';
import { MOST_CORES } from '../../remedies/situation.ts';
import { SIZE_NAMES, type Sizes } from '../../remedies/types.ts';

export const HEADROOM =
  'Each limit is at least twice what the jobs were seen to use, and the deadline four times. Memory also has room for a full scratch folder, and the processes for a worker on each core of a large machine.';

/** Below these, a job that is a little different from the tried ones would not fit. */
const LEAST: Sizes = { processes: 256, memory: 256 * MIB, disk: 32 * MIB, inodes: 2048, output: MIB, time: 5000 };

/** The longest that a job may take while it is measured. */
export const LONGEST_JOB_MS = 600_000;

const sizes = (amount: (name: keyof Sizes) => number): Sizes =>
  Object.fromEntries(SIZE_NAMES.map((name) => [name, amount(name)])) as Sizes;

const powerOfTwo = (amount: number): number => 2 ** Math.ceil(Math.log2(Math.max(1, amount)));

/** So large that no job fails for them, and small enough to count as limits on this machine. */
export function generous(): Sizes {
  const memory = powerOfTwo(totalmem() / 4);
  return { processes: 4096, memory, disk: memory / 2, inodes: memory / 8192, output: 64 * MIB, time: LONGEST_JOB_MS };
}

/** The most of each, over two trials of the same jobs. But a job takes only as long as it did in its quicker trial. */
export function usedIn(first: JobRun[], second: JobRun[]): Sizes {
  const times = first.map(({ use }, index) => Math.min(use.time, second[index]?.use.time ?? use.time));
  return {
    ...sizes((name) => Math.max(0, ...[...first, ...second].map(({ use }) => use[name]))),
    time: Math.max(0, ...times),
  };
}

export function sizesFor(used: Sizes): Sizes {
  const doubled = (name: keyof Sizes, more = 0): number => Math.max(LEAST[name], powerOfTwo(2 * used[name] + more));
  const time = Math.max(LEAST.time, Math.ceil((4 * used.time) / 1000) * 1000);
  return {
    ...sizes(doubled),
    processes: doubled('processes', MOST_CORES),
    memory: doubled('memory', doubled('disk')),
    time,
  };
}

/**
 * After a job that took `longest` failed: more time if it ran out of that, and otherwise more of the rest, since the host
 * can miss a short peak. Null once there is no more to give.
 */
export function larger(present: Sizes, longest: number): Sizes | null {
  const [most, isLate] = [generous(), longest >= present.time];
  const next = sizes((name) =>
    (name === 'time') === isLate ? Math.max(present[name], Math.min(most[name], present[name] * 2)) : present[name],
  );
  return SIZE_NAMES.some((name) => next[name] > present[name]) ? next : null;
}
