// Limits from what the jobs used.
import { totalmem } from 'node:os';
import type { JobRuns } from '../../checks/resources/jobs.ts';
import type { JobRun } from '../../checks/support/resources/own-job.ts';
import { MIB } from '../../contract/units.ts';
import { SIZE_NAMES, type Sizes } from '../../remedies/types.ts';
import type { Report } from '../../report/types.ts';
import { JOBS_CHECK } from '../../runner/prepare.ts';

export const HEADROOM =
  'Each limit is at least twice what the jobs were seen to use, and the deadline four times. Memory also has room for a full scratch folder.';

/** Below these, a job that is a little different from the tried ones would not fit. */
const LEAST: Sizes = { processes: 64, memory: 128 * MIB, disk: 32 * MIB, inodes: 2048, output: MIB, time: 5000 };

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

export function runsIn({ checks }: Report): JobRun[] {
  return (checks.find(({ id }) => id === JOBS_CHECK)?.observation as unknown as JobRuns | null)?.runs ?? [];
}

export const usedIn = (...reports: Report[]): Sizes =>
  sizes((name) => Math.max(0, ...reports.flatMap(runsIn).map(({ use }) => use[name])));

export function sizesFor(used: Sizes): Sizes {
  const doubled = (name: keyof Sizes, more = 0): number => Math.max(LEAST[name], powerOfTwo(2 * used[name] + more));
  const time = Math.max(LEAST.time, Math.ceil((4 * used.time) / 1000) * 1000);
  return { ...sizes(doubled), memory: doubled('memory', doubled('disk')), time };
}

/** The host can miss a short peak, or see nothing at all. Null once there is no more to give. */
export function larger(present: Sizes): Sizes | null {
  const most = generous();
  const next = sizes((name) => Math.max(present[name], Math.min(most[name], present[name] * 2)));
  return SIZE_NAMES.some((name) => next[name] > present[name]) ? next : null;
}
