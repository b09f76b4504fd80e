// Starts a sandbox once, runs no check, and says what it is like.

import { lenientScan } from '../base/secrets/redact.ts';
import { hideInCommand } from '../base/secrets/words.ts';
import type { Budget } from '../contract/types.ts';
import { messageOf } from '../errors.ts';
import type { Prepared } from '../runner/prepare.ts';
import { aborted, openSession } from '../runner/run.ts';
import type { Facts } from '../survey/facts.ts';
import { survey } from '../survey/survey.ts';

export interface Look {
  /** Without its secrets. Unlike a report's, it keeps ordinary values of variables, since it is to be run. */
  command: string[];
  facts: Facts;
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
    return { command, facts: found.facts, budget: prepared.budget };
  };
  const seen = await Promise.race([
    work().catch((error: unknown) => ({ problem: messageOf(error) })),
    aborted(signal).then(() => ({ problem: 'the survey was interrupted' })),
  ]);
  const { leftovers } = await session.close('facts' in seen && seen.facts.abilities.direct);
  return session.redactor.json({ ...seen, leftovers });
}
