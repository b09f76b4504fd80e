// Starts a sandbox once, runs no check, and says what it is like.

import { messageOf } from '../../base/errors.ts';
import { lenientScan } from '../../base/secrets/redact.ts';
import { hideInCommand } from '../../base/secrets/words.ts';
import type { Budget } from '../../contract/types.ts';
import type { Inventory } from '../../report/types.ts';
import type { Prepared } from '../../runner/prepare.ts';
import { aborted, openSession } from '../../runner/run.ts';
import { survey } from '../../session/survey/survey.ts';

export interface Look {
  /** Without its secrets. Unlike a report's, it keeps ordinary values of variables, since it is to be run. */
  command: string[];
  inventory: Inventory;
  /** What a run would get with no contract. */
  budget: Budget;
}

export type Looked = (Look | { problem: string }) & { leftovers: string[] };

export async function lookAt(prepared: Prepared, signal: AbortSignal): Promise<Looked> {
  const session = await openSession(prepared);
  const work = async (): Promise<Look | { problem: string }> => {
    await session.openIdleRelay();
    const found = await survey(session);
    if ('problem' in found) return found;
    await (await found.job.finished(prepared.loaded.contract.sandbox.startup)).dispose();
    const command = hideInCommand(prepared.command, lenientScan(prepared.folders, true));
    return { command, inventory: found.inventory, budget: prepared.budget };
  };
  const seen = await Promise.race([
    work().catch((error: unknown) => ({ problem: messageOf(error) })),
    aborted(signal).then(() => ({ problem: 'the survey was interrupted' })),
  ]);
  const { leftovers } = await session.close();
  return session.redactor.json({ ...seen, leftovers });
}
