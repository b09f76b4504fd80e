// What may go on while jobs only wait for the sandbox's deadline. Pure.
import { acceptedLimits } from '../backends/index.ts';
import type { Settings } from '../base/json.ts';
import type { LoadedContract } from '../contract/types.ts';
import type { Inventory } from '../report/types.ts';

/** `in turn`: they count towards the concurrency. `uncounted`: they do not. `throughout`: nor do they hold up the checks that run alone. */
export type Waiting = 'in turn' | 'uncounted' | 'throughout';

/** A shorter deadline leaves too little slack for a machine that is busy with other checks. */
const [LEAST_UNCOUNTED_MS, LEAST_THROUGHOUT_MS] = [5000, 10_000];

export function waitingFor(
  { contract, setsConcurrency }: LoadedContract,
  inventory: Inventory,
  accepted: Settings,
): Waiting {
  const { abilities, promised, rlimits } = inventory;
  const deadline = promised.time ?? 0;
  const isBound =
    setsConcurrency ||
    contract.contract.capacity ||
    !abilities.hasLauncher ||
    abilities.existing ||
    abilities.mayBeExisting;
  if (isBound || deadline < LEAST_UNCOUNTED_MS) return 'in turn';
  // A job that a neighbour's exhaustion or a reset had ended would look as if it had ended on time.
  const { processes, memory } = acceptedLimits(accepted);
  const hasOwnLimits = abilities.throwaway && processes && memory && !accepted.CgroupParent && !rlimits.processes;
  const isLeftAlone = hasOwnLimits && !contract.supervisor.reset && !contract.supervisor.restore;
  return isLeftAlone && deadline >= LEAST_THROUGHOUT_MS ? 'throughout' : 'uncounted';
}
