// What `run` leaves in its output folder.

import type { OutFolder } from '../host/folder.ts';
import type { Report } from '../report/types.ts';
import type { Prepared } from '../runner/prepare.ts';
import { writeReport } from '../runner/report/write.ts';
import { writeBaseline } from '../workflows/drift/write.ts';

/** Writes a report, its renderings and its baseline, and gives their paths. */
export type Keep = (report: Report, folder: OutFolder) => string[];

export const keeper =
  ({ loaded }: Prepared, heldTo: string | undefined): Keep =>
  (report, folder) => [...writeReport(report, folder, loaded.file), ...writeBaseline(report, folder, heldTo)];
