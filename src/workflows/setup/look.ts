// Starts a sandbox once, runs no check, and says what it is like.

import { messageOf } from '../../base/errors.ts';
import { hideUnusual, type KnownSecrets } from '../../base/secrets/known.ts';
import type { Budget } from '../../contract/types.ts';
import type { Inventory } from '../../report/types.ts';
import type { Prepared } from '../../runner/prepare.ts';
import { aborted, openSession } from '../../runner/run.ts';
import { survey } from '../../session/survey/survey.ts';

export interface Look {
  inventory: Inventory;
  /** What a run would get with no contract. */
  budget: Budget;
}

export type Looked = (Look | { problem: string }) & { leftovers: string[] };

export async function lookAt(prepared: Prepared, secrets: KnownSecrets, signal: AbortSignal): Promise<Looked> {
  const session = await openSession(prepared, secrets);
  const work = async (): Promise<Look | { problem: string }> => {
    await session.openIdleRelay();
    const found = await survey(session);
    if ('problem' in found) return found;
    await (await found.job.finished(prepared.loaded.contract.sandbox.startup)).dispose();
    return { inventory: found.inventory, budget: prepared.budget };
  };
  const seen = await Promise.race([
    work().catch((error: unknown) => ({ problem: messageOf(error) })),
    aborted(signal).then(() => ({ problem: 'init was interrupted' })),
  ]);
  const { leftovers } = await session.close();
  return hideUnusual({ ...seen, leftovers });
}
