import { EXIT, exitCodeOf } from '../report/status.ts';
import { harden } from '../workflows/harden/harden.ts';
import { renderHardened } from '../workflows/harden/lines.ts';
import { Interrupted } from '../workflows/harden/trials.ts';
import { interruptible } from './interruption.ts';
import { complain, print, terminalOptions } from './output.ts';
import { progressDisplay } from './progress.ts';

export interface HardenFlags {
  try?: string[];
  contract?: string;
  suite?: string;
  out: string;
}

export function hardenCommand(command: string[], { try: jobs, ...flags }: HardenFlags): Promise<number> {
  const display = progressDisplay();
  return interruptible(async (signal) => {
    try {
      const hardened = await harden({ ...flags, command, jobs, signal, onProgress: display.show }).finally(
        display.clear,
      );
      print(renderHardened(hardened, flags.out, terminalOptions(process.stdout)));
      for (const item of hardened.leftovers) complain(`could not remove ${item}; run "sandproof clean"`);
      return exitCodeOf(hardened.report);
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
      complain('harden was interrupted, so it wrote no command');
      return EXIT.undecided;
    }
  });
}
