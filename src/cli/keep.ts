// What `run` leaves in its output folder.

import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { writeTogether } from '../host/atomic.ts';
import type { OutFolder } from '../host/folder.ts';
import { renderBaseline } from '../report/baseline.ts';
import type { Report } from '../report/types.ts';
import type { Prepared } from '../runner/prepare.ts';
import { writeReport } from '../runner/report/write.ts';

/** Writes a report, its renderings and its baseline, and gives their paths. */
export type Keep = (report: Report, folder: OutFolder) => string[];

const isSameFile = (a: string, b: string): boolean =>
  existsSync(a) && existsSync(b) && realpathSync(a) === realpathSync(b);

/** A run that fails the gate never replaces the file that it was `heldTo`, or running it again would pass. */
export const keeper =
  ({ loaded }: Prepared, heldTo: string | undefined): Keep =>
  (report, folder) => {
    const spares = (name: string): boolean =>
      heldTo !== undefined && Boolean(report.drift?.reasons.length) && isSameFile(join(folder.real, name), heldTo);
    const nameOf = (stem: string): string => (spares(`${stem}.json`) ? `${stem}.new.json` : `${stem}.json`);
    return [
      ...writeReport(report, folder, loaded.file, nameOf('report')),
      ...writeTogether(folder, { [nameOf('baseline')]: renderBaseline(report) }),
    ];
  };
