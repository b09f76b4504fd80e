import { EXIT, exitCodeOf } from '../evidence/status.ts';
import { prepareFolder, writeReport } from '../evidence/write.ts';
import { renderPlan } from '../formats/plan.ts';
import { renderTerminal } from '../formats/terminal.ts';
import { plan } from '../runner/plan.ts';
import { prepare, type Request } from '../runner/prepare.ts';
import { runPrepared } from '../runner/run.ts';
import { interruptible } from './interruption.ts';
import { print, say, terminalOptions } from './output.ts';
import { progressDisplay } from './progress.ts';

export interface RunFlags extends Omit<Request, 'command' | 'cwd'> {
  out: string;
  plan?: boolean;
}

export async function runCommand(command: string[], { out, plan: planOnly, ...flags }: RunFlags): Promise<number> {
  const request = { ...flags, command };
  if (planOnly) {
    print(renderPlan(await plan(request), terminalOptions(process.stdout)));
    return EXIT.ok;
  }
  const prepared = await prepare(request);
  prepareFolder(out);
  const display = progressDisplay();
  return interruptible(async (signal) => {
    const report = await runPrepared(prepared, { signal, onProgress: display.show });
    display.clear();
    print(renderTerminal(report, terminalOptions(process.stdout)));
    say(`Evidence: ${writeReport(report, out).join(', ')}`);
    return exitCodeOf(report);
  });
}
