// The first contract for a sandbox, from one look at it.

import { basename } from 'node:path';
import { parseDocument } from 'yaml';
import { UsageError } from '../../base/errors.ts';
import { hideInCommand } from '../../base/secrets/words.ts';
import { isHosted } from '../../contract/hosted-types.ts';
import { type Request, resolveRequest, whenReady } from '../../runner/prepare.ts';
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
function withCopied(text: string, { like, dialect, language }: Named): string {
  if (!like && !dialect && !language) return text;
  const document = parseDocument(text);
  if (like) document.set('sandbox', document.createNode({ like }));
  if (language) document.setIn(['sandbox', 'language'], language);
  if (dialect) document.setIn(['sandbox', 'dialect'], dialect);
  return document.toString({ lineWidth: 0 });
}

export interface Named extends Pick<Request, 'like' | 'dialect' | 'language'> {
  from?: string;
  /** The command is an MCP server's, or this is one's address. */
  mcp?: string | true;
}

function mcpSection(command: string[], mcp: Named['mcp']): Request['sandbox'] {
  if (typeof mcp === 'string') return { mcp: { url: mcp } };
  return mcp ? { mcp: { command: command.length === 1 ? (command[0] ?? '') : command } } : undefined;
}

/** For the command, or else for the hosted sandbox of the contract `from`. */
export async function draftContract(
  command: string[],
  { from, mcp, ...copied }: Named,
  signal: AbortSignal,
): Promise<Draft> {
  const name =
    basename(process.cwd())
      .replace(/[^\w.-]+/g, '-')
      .slice(0, 60) || 'sandbox';
  const server = mcpSection(command, mcp);
  const rules = server ? null : await rulesOf(command, process.cwd());
  const request: Request = rules
    ? { contract: agentContract(name, rules).document }
    : {
        command: server ? [] : command,
        ...copied,
        contract: from ?? { version: 1, ...(server && { sandbox: server }) },
      };
  const given = await resolveRequest(request);
  const listed = given.loaded.contract.sandbox.mcp;
  if (listed?.tool === null) {
    const { draftForMcp } = await import('./mcp-draft.ts');
    return { concerns: [], ...(await withSecrets(given, () => draftForMcp(name, given, listed, signal))) };
  }
  const prepared = await whenReady(given);
  const { sandbox, contract } = prepared.loaded.contract;
  if (from !== undefined && !isHosted(sandbox))
    throw new UsageError(
      `${from} describes no service under sandbox.http, module, mcp or jupyter; give a command after --`,
    );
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
