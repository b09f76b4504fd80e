// The runner on a stage. It is handed a prepared run, and hands the report back.
import { withOwnChecks } from '../own-checks.ts';
import { runHere } from '../run.ts';
import { furnishStage } from './furnish.ts';
import { type FromStage, RUNNERS_FOLDERS, type ToStage } from './messages.ts';

const interruption = new AbortController();
const send = (message: FromStage, then?: () => void): void => void process.send?.(message, undefined, {}, then);

async function perform({ run, digests }: Extract<ToStage, { run: object }>): Promise<void> {
  const { contract } = run.loaded;
  const staged = furnishStage(run.agent, contract.contract);
  const checks = await withOwnChecks(contract.checks);
  const prepared = { ...run, staged, checks, selected: new Set(run.selected), cwd: RUNNERS_FOLDERS.working };
  const report = await runHere(prepared, digests, {
    signal: interruption.signal,
    onProgress: (progress) => send({ progress }),
  });
  send({ report }, () => process.exit());
}

// Everything on the stage ends with this process.
process.on('disconnect', () => process.exit());
process.on('message', (message: ToStage) => ('run' in message ? void perform(message) : interruption.abort()));
