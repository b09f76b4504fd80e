import { EXIT, exitCodeOf } from '../report/status.ts';
import { harden } from '../workflows/harden/harden.ts';
import { renderHardened } from '../workflows/harden/lines.ts';
import { Unfinished } from '../workflows/harden/trials.ts';
import { interruptible } from './interruption.ts';
import { complain, print, printError, terminalOptions } from './output.ts';
import { stagedDisplay } from './progress.ts';

export interface HardenFlags {
  try?: string[];
  sample?: string[];
  contract?: string;
  suite?: string;
  like?: string;
  dialect?: string;
  out: string;
}

const REAL_EFFECTS =
  'Each job will run several times, on copies of its folders. What it does over the network or a socket is real.';

export function hardenCommand(command: string[], { try: jobs, sample = [], ...flags }: HardenFlags): Promise<number> {
  const display = stagedDisplay();
  const samples = Object.fromEntries(sample.map((one) => [...one.split(/=(.*)/s), ''].slice(0, 2)));
  const told = { onProgress: display.show, onJobs: () => printError(REAL_EFFECTS) };
  return interruptible(async (signal) => {
    try {
      const hardened = await harden({ ...flags, ...told, command, jobs, samples, signal }).finally(display.clear);
      print(renderHardened(hardened, flags.out, terminalOptions(process.stdout)));
      for (const item of hardened.leftovers) complain(`could not remove ${item}; run "sandproof clean"`);
      return exitCodeOf(hardened.report);
    } catch (error) {
      if (!(error instanceof Unfinished)) throw error;
      complain(`${error.message}, so nothing was written`);
      return EXIT.undecided;
    }
  });
}
