import { basename } from 'node:path';
import { UsageError } from '../base/errors.ts';
import { isHosted } from '../contract/hosted-types.ts';
import { EXIT } from '../report/status.ts';
import { prepare } from '../runner/prepare.ts';
import { agentContract, rulesOf } from '../workflows/setup/agents/contract.ts';
import { concernsAbout } from '../workflows/setup/concerns.ts';
import { CONTRACT_FILE, refuseExisting, writeContract } from '../workflows/setup/contract-file.ts';
import { contractText } from '../workflows/setup/contract-text.ts';
import { withHostedSandbox } from '../workflows/setup/hosted-text.ts';
import { renderConcerns } from '../workflows/setup/lines.ts';
import { lookAt } from '../workflows/setup/look.ts';
import { interruptible } from './interruption.ts';
import { complain, print, say, terminalOptions } from './output.ts';

const NO_SANDBOX = `no sandbox is named. Paste its command line after --:
  sandproof init -- docker run --rm --network none my-image
For a hosted sandbox, name a contract that has its sandbox section: sandproof init --from FILE`;

export interface InitFlags {
  force?: boolean;
  from?: string;
}

export async function initCommand(command: string[], { force = false, from }: InitFlags): Promise<number> {
  if (command.length === 0 && from === undefined) throw new UsageError(NO_SANDBOX);
  if (command.length > 0 && from !== undefined) throw new UsageError('--from names the sandbox; leave out the command');
  refuseExisting(force);
  const name =
    basename(process.cwd())
      .replace(/[^\w.-]+/g, '-')
      .slice(0, 60) || 'sandbox';
  const rules = await rulesOf(command, process.cwd());
  const agent = rules && agentContract(name, rules);
  const prepared = await prepare(agent ? { contract: agent.document } : { command, contract: from ?? { version: 1 } });
  if (from !== undefined && !isHosted(prepared.loaded.contract.sandbox)) {
    throw new UsageError(`${from} has neither sandbox.http nor sandbox.module; give a command after --`);
  }
  const look = await interruptible((signal) => lookAt(prepared, signal));
  for (const item of look.leftovers) complain(`could not remove ${item}; run "sandproof clean"`);
  if ('problem' in look) {
    complain(`the sandbox did not start, so nothing was written: ${look.problem}`);
    return EXIT.undecided;
  }
  const concerns = concernsAbout(look);
  const { sandbox, contract } = prepared.loaded.contract;
  // The sandbox section may use {limit.*}, also for a limit that cannot be seen from here.
  const inventory = { ...look.inventory, limits: { ...contract.limits, ...look.inventory.limits } };
  const text = agent?.text ?? contractText(name, { ...look, inventory }, concerns);
  writeContract(isHosted(sandbox) ? withHostedSandbox(text, sandbox, prepared.cwd) : text, force);
  if (concerns.length > 0) print(renderConcerns(concerns, terminalOptions(process.stdout)));
  say(`Wrote ${CONTRACT_FILE}. Nothing has been tested yet: read it, then run "sandproof run".`);
  return EXIT.ok;
}
