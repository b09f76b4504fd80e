// Which checks may run beside others on this sandbox. Pure.
import type { Description } from '../backends/backend.ts';
import { acceptedLimits } from '../backends/index.ts';
import type { Needs } from '../checks/check.ts';
import type { LoadedContract } from '../contract/types.ts';
import type { Headroom } from '../host/residents.ts';
import type { Inventory } from '../report/types.ts';

export interface Overlap {
  /**
   * How jobs go that only wait for the deadline or a grace. `in turn`: they count towards the concurrency. `uncounted`: they do not.
   * `throughout`: nor do they hold up the checks that run alone.
   */
  waiting: 'in turn' | 'uncounted' | 'throughout';
  /** The reasons for running alone that do not hold here. */
  lifted: Needs['exclusive'][];
}

export const NO_OVERLAP: Overlap = { waiting: 'in turn', lifted: [] };

/** A shorter deadline leaves too little slack for a machine that is busy with other checks. */
const [LEAST_UNCOUNTED_MS, LEAST_THROUGHOUT_MS] = [2000, 10_000];
/** Nor does a shorter one leave enough for six jobs that are slow to end. */
const LEAST_IF_SLOW_TO_END_MS = 20_000;
/** Jobs that start side by side slow each other down, and a deadline may include the start. They would have to be tried again. */
const LEAST_STARTS = 8;

/** `spare` is what the machine can give. */
export function overlapFor(
  { contract, setsConcurrency }: LoadedContract,
  { abilities, promised, rlimits, cgroup }: Inventory,
  { accepted = {}, unwrapped, slowToEnd }: Partial<Description>,
  spare: Headroom,
  startupMs: number,
): Overlap {
  const { hasLauncher, existing, mayBeExisting, throwaway } = abilities;
  if (setsConcurrency || contract.contract.capacity || !hasLauncher || existing || mayBeExisting) return NO_OVERLAP;
  // A job that a neighbour's exhaustion or a reset had ended would look as if it had ended on time.
  const { reset, restore, cancel, cleanup } = contract.supervisor;
  const isApart = throwaway && !accepted.CgroupParent && !rlimits.processes && !reset && !restore;
  const { processes, memory } = acceptedLimits(accepted);
  const hasOwnLimits = isApart && processes && memory;
  // The host has read these limits, and has room for every job that may be busy to reach them at once.
  const fits = (name: keyof Headroom): boolean =>
    (cgroup?.[name] ?? Number.POSITIVE_INFINITY) * contract.sandbox.concurrency < spare[name];
  const deadline = promised.time ?? Number.POSITIVE_INFINITY;
  const unhurried = hasOwnLimits && promised.time && deadline >= LEAST_THROUGHOUT_MS ? 'throughout' : 'uncounted';
  const least = Math.max(slowToEnd ? LEAST_IF_SLOW_TO_END_MS : LEAST_UNCOUNTED_MS, LEAST_STARTS * startupMs);
  return {
    waiting: deadline < least ? 'in turn' : unhurried,
    lifted: [
      ...(hasOwnLimits && fits('processes') && fits('memory') ? (['unless limited'] as const) : []),
      ...(isApart && unwrapped && !cancel && !cleanup ? (['unless unwrapped'] as const) : []),
    ],
  };
}
