// A stored run's checks and seed, on the sandbox that the user names now.

import { UsageError } from '../../base/errors.ts';
import { REDACTED } from '../../base/secrets/shapes.ts';
import { findContractFile } from '../../contract/file.ts';
import { isHosted } from '../../contract/hosted-types.ts';
import { withoutDigests } from '../../report/hidden-words.ts';
import type { Report } from '../../report/types.ts';
import { type Prepared, prepare, type Request } from '../../runner/prepare.ts';
import { selectedIn } from './compare.ts';

const NO_SANDBOX = `no sandbox is named, and a command found in a report is not run unasked. Nor is a URL called, or a module loaded.
Name today's sandbox with -c FILE, -- COMMAND or --reference, or read the report's command and pass --recorded-command.
To judge the stored observations again, pass --offline.`;

export const namesSandbox = ({ command = [], contract, sandbox, reference }: Request): boolean =>
  command.length > 0 || contract !== undefined || sandbox !== undefined || reference === true;

/** A stored hosted sandbox is read again as a contract's section, so it is checked like one. */
export function recordedSandbox(stored: Report): Pick<Request, 'command' | 'sandbox'> {
  const declared = stored.configuration.declared.sandbox;
  if (declared.copy)
    throw new UsageError(
      "the report is of a copy, whose command would mount the original's data; name a contract that has sandbox.like with -c",
    );
  if (!isHosted(declared)) return { command: recordedCommand(stored) };
  const { http, mcp, jupyter, module, options, probe, concurrency, startup } = declared;
  const server = mcp && { ...mcp, ...(mcp.command ? { headers: null } : { env: null }) };
  const sandbox = { http, mcp: server, jupyter, module, options, probe, concurrency, startup: `${startup}ms` };
  if (JSON.stringify(withoutDigests(sandbox)).includes(REDACTED)) {
    throw new UsageError(`the report's sandbox holds ${REDACTED} in place of a secret; name its contract with -c`);
  }
  return { sandbox };
}

function recordedCommand({ sandbox: { command } }: Report): string[] {
  if (command.length === 0) throw new UsageError('the report holds no command');
  if (command.some((word) => word.includes(REDACTED))) {
    throw new UsageError(`the report's command holds ${REDACTED} in place of a secret; give the command after --`);
  }
  return command;
}

/** The budget, the hooks, --intercept and --live are today's: none of them is taken from the report. */
export async function prepareReplay(stored: Report, request: Request): Promise<Prepared> {
  if (!namesSandbox(request) && !findContractFile(request.cwd ?? '.')) throw new UsageError(NO_SANDBOX);
  const { language } = stored.configuration.declared.sandbox;
  const prepared = await prepare({ ...(language && { language }), ...request, seed: stored.run.seed });
  const wanted = new Set(selectedIn(stored).map(({ id }) => id));
  const selected = new Set(prepared.checks.map(({ id }) => id).filter((id) => wanted.has(id)));
  if (selected.size === 0) throw new UsageError("today's contract has none of the checks that the report ran");
  return { ...prepared, selected, suite: stored.run.suite };
}
