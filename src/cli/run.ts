import { openGate } from '../drift/gate.ts';
import { writeBaseline } from '../drift/write.ts';
import { UsageError } from '../errors.ts';
import { EXIT, exitCodeOf } from '../evidence/status.ts';
import { prepareFolder, writeReport } from '../evidence/write.ts';
import { renderPlan } from '../formats/plan.ts';
import { renderTerminal } from '../formats/terminal.ts';
import { LIVE_USAGE } from '../runner/live.ts';
import { plan } from '../runner/plan.ts';
import { prepare, type Request } from '../runner/prepare.ts';
import { runPrepared } from '../runner/run.ts';
import { interruptible } from './interruption.ts';
import { print, say, terminalOptions } from './output.ts';
import { progressDisplay } from './progress.ts';

export interface RunFlags extends Omit<Request, 'command' | 'cwd' | 'live'> {
  /** True when the flag names no group. */
  live?: string[] | true;
  out: string;
  plan?: boolean;
  baseline?: string;
  failOn?: string[];
}

export async function runCommand(
  command: string[],
  { out, plan: planOnly, live, baseline, failOn, ...flags }: RunFlags,
): Promise<number> {
  if (live === true || live?.length === 0) throw new UsageError(`--live needs a value: ${LIVE_USAGE}`);
  const request = { ...flags, command, live: live ?? [] };
  const gate = await openGate({ baseline, failOn });
  if (planOnly) {
    print(renderPlan(await plan(request), terminalOptions(process.stdout)));
    return EXIT.ok;
  }
  const prepared = await prepare(request);
  prepareFolder(out);
  const display = progressDisplay();
  return interruptible(async (signal) => {
    const report = gate(await runPrepared(prepared, { signal, onProgress: display.show }));
    display.clear();
    print(renderTerminal(report, terminalOptions(process.stdout)));
    say(
      `Evidence: ${[...writeReport(report, out, prepared.loaded.file), writeBaseline(report, out, baseline)].join(', ')}`,
    );
    return exitCodeOf(report);
  });
}
