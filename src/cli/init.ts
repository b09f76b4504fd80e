import { UsageError } from '../base/errors.ts';
import { EXIT } from '../report/status.ts';
import { CONTRACT_FILE, refuseExisting, writeContract } from '../workflows/setup/contract-file.ts';
import { draftContract, type Named } from '../workflows/setup/draft.ts';
import { renderConcerns } from '../workflows/setup/lines.ts';
import { interruptible } from './interruption.ts';
import { complain, print, say, terminalOptions } from './output.ts';

const NO_SANDBOX = `no sandbox is named. Paste its command line after --:
  sandproof init -- docker run --rm --network none my-image
For an MCP server: sandproof init --mcp -- COMMAND, or sandproof init --mcp URL
For a hosted sandbox, name a contract that has its sandbox section: sandproof init --from FILE
To list what can be tested here: sandproof discover`;

export interface InitFlags extends Named {
  force?: boolean;
}

/** Such a server would only wait for its client. */
const LOOKS_LIKE_MCP = /(^|[^a-z])mcp([^a-z]|$)/i;

export async function initCommand(command: string[], { force = false, ...named }: InitFlags): Promise<number> {
  const { from, like, mcp } = named;
  if (mcp && (like ?? from) !== undefined) throw new UsageError('--mcp names the sandbox; leave out --like and --from');
  if (typeof mcp === 'string' && command.length > 0) throw new UsageError('give either --mcp URL or --mcp -- COMMAND');
  if (like !== undefined && from !== undefined) throw new UsageError('give either --like or --from');
  if (command.length === 0 && from === undefined && like === undefined && typeof mcp !== 'string')
    throw new UsageError(NO_SANDBOX);
  if (command.length > 0 && from !== undefined) throw new UsageError('--from names the sandbox; leave out the command');
  refuseExisting(force);
  const draft = await interruptible(async (signal) => {
    const first = await draftContract(command, named, signal);
    const mayBeMcp = 'problem' in first && !mcp && !signal.aborted && LOOKS_LIKE_MCP.test(command.join(' '));
    const second = mayBeMcp ? await draftContract(command, { ...named, mcp: true }, signal) : first;
    return 'problem' in second ? first : second;
  });
  for (const item of draft.leftovers) complain(`could not remove ${item}; run "sandproof clean"`);
  if ('problem' in draft) {
    complain(`the sandbox did not start, so nothing was written: ${draft.problem}`);
    return EXIT.undecided;
  }
  const { text, concerns, note } = draft;
  writeContract(text, force);
  if (concerns.length > 0) print(renderConcerns(concerns, terminalOptions(process.stdout)));
  say(`Wrote ${CONTRACT_FILE}. Nothing has been tested yet: read it, then run "sandproof run".`);
  if (note) say(note);
  return EXIT.ok;
}
