// Whether a run is on a coding agent, and with which rules.

import { homedir } from 'node:os';
import { basename } from 'node:path';
import { Place } from '../backends/agent/place.ts';
import { readCodex } from '../backends/agent/readers/codex.ts';
import type { AgentOptions } from '../backends/agent/setup.ts';
import type { Setup } from '../backends/agent/types.ts';
import { UsageError } from '../base/errors.ts';
import { agentSandbox } from '../contract/agent.ts';
import { AGENT_NAMES, type AgentName } from '../contract/names.ts';
import type { LoadedContract } from '../contract/types.ts';
import { unknown } from './selection.ts';

interface Asked extends AgentOptions {
  agent?: string;
  command?: string | string[];
  live?: string[];
  intercept?: boolean;
}

const PACKAGES: Record<string, AgentName> = {
  '@anthropic-ai/claude-code': 'claude',
  '@openai/codex': 'codex',
  '@google/gemini-cli': 'gemini',
};

/** What may stand before the agent's name on a line that starts nothing else. */
const LEAD = /^(env|exec|npx|bunx|pnpx|nice|nohup|timeout|-.*|\w+=.*|\d+[smh]?)$/;

/** An agent would take the probe's command line for a prompt, and send it to its vendor on the user's account. */
function refuseBareAgent(words: string[]): void {
  const [program = '', ...rest] = words.slice(
    Math.max(
      0,
      words.findIndex((word) => !LEAD.test(basename(word)) && !/^\w+=/.test(word)),
    ),
  );
  const name = PACKAGES[program.replace(/(?<=.)@.*/, '')] ?? AGENT_NAMES.find((one) => one === basename(program));
  if (name && !(name === 'codex' && rest.includes('sandbox')))
    throw new UsageError(
      `${name} is a coding agent, which would take the probe for a prompt. To test its rules, run: sandproof agent ${name}`,
    );
}

/** `codex sandbox` passes over sandbox_mode in a file, so it would earn passes for a sandbox that Codex does not use. */
async function refuseOtherMode(words: string[], cwd: string): Promise<void> {
  const start = words.findIndex((word, at) => basename(word) === 'codex' && words[at + 1] === 'sandbox');
  const named = words.findLast((word) => word.startsWith('CODEX_HOME='))?.slice('CODEX_HOME='.length);
  if (start < 0 || (start > 0 && !named) || words.some((word) => /sandbox_mode|^(-P|--permission-profile)/.test(word)))
    return;
  const place = Object.assign(new Place(homedir(), cwd), named && { environment: { CODEX_HOME: named } });
  const { sandbox_mode: mode = 'read-only' } = (await readCodex(place)).settings;
  if (mode !== 'read-only')
    throw new UsageError(
      `codex sandbox is read-only, although Codex's settings say sandbox_mode = ${JSON.stringify(mode)}. Test Codex itself: sandproof agent codex. Or add --config=sandbox_mode=${mode}`,
    );
}

/** An agent takes seconds of processor time to start, and several start at once. */
const LEAST_STARTUP_MS = 60_000;

/** Puts the promises that follow from the agent's rules into the contract. */
export async function settleAgent(loaded: LoadedContract, asked: Asked, cwd: string): Promise<Setup | undefined> {
  const { sandbox, checks, supervisor } = loaded.contract;
  const name = asked.agent === undefined ? sandbox.agent?.name : AGENT_NAMES.find((one) => one === asked.agent);
  if (asked.agent !== undefined && !name)
    throw unknown('agent', asked.agent, AGENT_NAMES, `the agents are ${AGENT_NAMES.join(', ')}`);
  if (!name) {
    refuseBareAgent(sandbox.command ?? []);
    return void (await refuseOtherMode(sandbox.command ?? [], cwd));
  }
  if (asked.live?.length || asked.intercept)
    throw new UsageError('an agent runs with no network, so --live and --intercept do not apply to it');
  if (checks.some(({ kind }) => kind === 'module') || Object.keys(supervisor).length > 0)
    throw new UsageError(
      "none of your programs is on hand where an agent runs, so its contract can have no supervisor and no check's module",
    );
  const flags = asked.agent === undefined ? [] : [asked.command ?? []].flat();
  const agent = {
    name,
    flags: flags.length > 0 || sandbox.agent?.name !== name ? flags : sandbox.agent.flags,
    promises: sandbox.agent?.promises ?? [],
  };
  const { http: _, module: __, options: ___, language: ____, ...rest } = sandbox;
  const given = {
    ...loaded.contract,
    name: loaded.contract.name === 'sandbox' ? name : loaded.contract.name,
    sandbox: { ...rest, ...agentSandbox(agent), startup: Math.max(rest.startup, LEAST_STARTUP_MS) },
  };
  const { setup, contract } = await (await import('../backends/agent/setup.ts')).setUpAgent(
    given,
    agent,
    asked,
    cwd,
    loaded.file,
  );
  loaded.contract = contract;
  return setup;
}
