import { json as asJson } from '../base/escape.ts';
import { type CalibrateOptions, calibrate } from '../workflows/calibrate/calibrate.ts';
import { calibrationExitCode } from '../workflows/calibrate/calibration.ts';
import { calibrationLines, calibrationSummary } from '../workflows/calibrate/lines.ts';
import { interruptible } from './interruption.ts';
import { complain, print, say, terminalOptions } from './output.ts';

export interface CalibrateFlags extends Pick<CalibrateOptions, 'only' | 'image' | 'kernel' | 'runtime'> {
  json?: boolean;
}

export function calibrateCommand({ json, ...flags }: CalibrateFlags): Promise<number> {
  const options = terminalOptions(process.stdout);
  return interruptible(async (signal) => {
    const calibration = await calibrate({
      ...flags,
      signal,
      onProgress: (check) => json || print(calibrationLines(check, options)),
    });
    if (json) print(asJson(calibration));
    else say(`\n${calibrationSummary(calibration)}`);
    for (const item of calibration.leftovers) complain(`could not remove ${item}; run "sandproof clean"`);
    return calibrationExitCode(calibration);
  });
}
