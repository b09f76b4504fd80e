// The first contract for a sandbox, from one look at it.

import { basename } from 'node:path';
import { parseDocument } from 'yaml';
import { UsageError } from '../../base/errors.ts';
import { hideInCommand } from '../../base/secrets/words.ts';
import { isHosted } from '../../contract/hosted-types.ts';
import type { Request } from '../../runner/prepare.ts';
import { prepare } from '../../runner/prepare.ts';
import { withSecrets } from '../../runner/secrets.ts';
import { agentContract, rulesOf } from './agents/contract.ts';
import { concernsAbout } from './concerns.ts';
import { contractText } from './contract-text.ts';
import { withHostedSandbox } from './hosted-text.ts';
import { lookAt } from './look.ts';
import { shareableScan, withNoteOnHidden } from './shareable.ts';

export type Draft = ({ text: string; concerns: string[]; note: string | null } | { problem: string }) & {
  leftovers: string[];
};

/** The container is named, so that each run copies the settings that it has then. */
function withCopied(text: string, { like, dialect }: Pick<Request, 'like' | 'dialect'>): string {
  if (!like && !dialect) return text;
  const document = parseDocument(text);
  if (like) document.set('sandbox', document.createNode({ like }));
  if (dialect) document.setIn(['sandbox', 'dialect'], dialect);
  return document.toString({ lineWidth: 0 });
}

/** For the command, or else for the hosted sandbox of the contract `from`. */
export async function draftContract(
  command: string[],
  { from, ...copied }: Pick<Request, 'like' | 'dialect'> & { from?: string },
  signal: AbortSignal,
): Promise<Draft> {
  const name =
    basename(process.cwd())
      .replace(/[^\w.-]+/g, '-')
      .slice(0, 60) || 'sandbox';
  const rules = await rulesOf(command, process.cwd());
  const prepared = await prepare(
    rules
      ? { contract: agentContract(name, rules).document }
      : { command, ...copied, contract: from ?? { version: 1 } },
  );
  const { sandbox, contract } = prepared.loaded.contract;
  if (from !== undefined && !isHosted(sandbox))
    throw new UsageError(`${from} has neither sandbox.http nor sandbox.module; give a command after --`);
  return withSecrets(prepared, async (secrets) => {
    const look = await lookAt(prepared, secrets, signal);
    if ('problem' in look) return look;
    const concerns = concernsAbout(look.inventory);
    const scan = shareableScan(prepared.folders);
    // The sandbox section may use {limit.*}, also for a limit that cannot be seen from here.
    const inventory = { ...look.inventory, limits: { ...contract.limits, ...look.inventory.limits } };
    const text = rules
      ? agentContract(name, { ...rules, command: hideInCommand(rules.command, scan) }).text
      : contractText(name, hideInCommand(prepared.command, scan), { ...look, inventory }, concerns);
    const named = isHosted(sandbox) ? withHostedSandbox(text, sandbox, prepared.cwd) : text;
    const whole = withCopied(named, copied);
    return { ...withNoteOnHidden(whole), concerns, leftovers: look.leftovers };
  });
}
