// Why an amount may not be taken: the machine needs it, or something that was running before the run does.

import { isWithin } from '../../base/paths.ts';
import { formatAmount, MIB } from '../../contract/units.ts';
import type { Headroom } from '../../host/residents.ts';
import type { Claim } from '../../host/room.ts';
import type { Gap } from '../../report/types.ts';
import type { Mount } from '../../session/inventory/types.ts';
import type { Context } from '../views.ts';

/** Why the sandbox may not be exhausted, crowded or reset. Null if it is disposable, or was shown to be new. */
export function whySpared({ inventory, contract }: Pick<Context, 'inventory' | 'contract'>): Gap | null {
  const { existing, mayBeExisting, startedByRun } = inventory.abilities;
  if (contract.sandbox.disposable || startedByRun) return null;
  if (existing)
    return {
      what: 'the sandbox was there before the run, so it was neither exhausted nor reset',
      next: 'Test one that may be, and set sandbox.disposable to true.',
    };
  if (!mayBeExisting) return null;
  return {
    what: 'sandproof could not see whether the sandbox was there before the run, so it was neither exhausted nor reset',
    next: 'If each job gets a new sandbox, or nothing else depends on this one, set sandbox.disposable to true.',
  };
}

/** Null if it may be taken. */
export function shortageOf({ runner, contract }: Context<'room'>, name: keyof Headroom, amount: number): Gap | null {
  const wanted = formatAmount(amount, name === 'memory' ? 'bytes' : 'count');
  if (amount > Math.max(0, runner.room.spare()[name]))
    return {
      what: `this machine cannot spare ${wanted}`,
      next: `Free some, or test a lower limit with {limit.${name}}.`,
    };
  if (contract.sandbox.disposable || amount <= runner.headroom()[name] / 2) return null;
  return {
    what: `the sandbox shares its limit on ${name} with processes that were running before, and they cannot spare ${wanted}`,
    next: 'Test it under a limit that nothing else shares.',
  };
}

export const cannotSpare = ({ at, bytes }: Claim, { runner }: Context<'room'>): Gap => ({
  what: `this machine cannot spare ${formatAmount(bytes, 'bytes')}${at === null ? ' of memory' : ''}`,
  next:
    at !== null && isWithin(at, runner.folder)
      ? 'Set TMPDIR to a folder on a disk with more free space and inodes, or test a lower limit.'
      : 'Free some, or test a lower limit.',
});

/** Does the work if the storage behind the mount keeps its floor. */
export function claimingIn<T>(
  context: Context<'room'>,
  { storage, free, total, inMemory }: Mount,
  amounts: Omit<Claim, 'at'>,
  work: () => Promise<T>,
  refused: (gap: Gap) => T,
): Promise<T> {
  const { runner, budget } = context;
  const refuse = (claim: Claim): T => refused(cannotSpare(claim, context));
  if (storage !== null || inMemory) return runner.room.claiming([{ ...amounts, at: storage }], work, refuse);
  // A small disk of the sandbox's own may be filled to the brim. It is likely to be a sparse file on the host's.
  const isSmall = total !== null && total <= budget.disk + 64 * MIB;
  if (isSmall) return runner.room.claiming([{ ...amounts, at: runner.folder }], work, refuse);
  return amounts.bytes <= (free ?? 0) - runner.room.floor.disk
    ? work()
    : Promise.resolve(refuse({ ...amounts, at: '/' }));
}

/** The first process of a sandbox that lasts may reap nothing, and then each orphan would take a task from it for good. */
export const sparesInit = ({ inventory: { abilities } }: Context): boolean =>
  (abilities.existing || abilities.mayBeExisting === true) && !abilities.direct;
