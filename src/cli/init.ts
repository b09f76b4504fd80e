import { basename } from 'node:path';
import { UsageError } from '../errors.ts';
import { EXIT } from '../evidence/status.ts';
import { renderConcerns } from '../formats/terminal-setup.ts';
import { prepare } from '../runner/prepare.ts';
import { concernsAbout } from '../setup/concerns.ts';
import { CONTRACT_FILE, refuseExisting, writeContract } from '../setup/contract-file.ts';
import { contractText } from '../setup/contract-text.ts';
import { lookAt } from '../setup/look.ts';
import { interruptible } from './interruption.ts';
import { complain, print, say, terminalOptions } from './output.ts';

const NO_SANDBOX = `no sandbox is named. Paste its command line after --:
  sandproof init -- docker run --rm --network none my-image`;

export async function initCommand(command: string[], { force = false }: { force?: boolean }): Promise<number> {
  if (command.length === 0) throw new UsageError(NO_SANDBOX);
  refuseExisting(force);
  const prepared = await prepare({ command, contract: { version: 1 } });
  const look = await interruptible((signal) => lookAt(prepared, signal));
  for (const item of look.leftovers) complain(`could not remove ${item}; run "sandproof clean"`);
  if ('problem' in look) {
    complain(`the sandbox did not start, so nothing was written: ${look.problem}`);
    return EXIT.undecided;
  }
  const concerns = concernsAbout(look);
  const name =
    basename(prepared.cwd)
      .replace(/[^\w.-]+/g, '-')
      .slice(0, 60) || 'sandbox';
  writeContract(contractText(name, look, concerns), force);
  if (concerns.length > 0) print(renderConcerns(concerns, terminalOptions(process.stdout)));
  say(`Wrote ${CONTRACT_FILE}. Nothing has been tested yet: read it, then run "sandproof run".`);
  return EXIT.ok;
}
