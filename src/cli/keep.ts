// What `run` leaves in its output folder.
import { writeBaseline } from '../drift/write.ts';
import type { OutFolder } from '../evidence/folder.ts';
import type { Report } from '../evidence/report.ts';
import { writeReport } from '../evidence/write.ts';
import type { Prepared } from '../runner/prepare.ts';

/** Writes a report, its renderings and its baseline, and gives their paths. */
export type Keep = (report: Report, folder: OutFolder) => string[];

export const keeper =
  ({ loaded }: Prepared, heldTo: string | undefined): Keep =>
  (report, folder) => [...writeReport(report, folder, loaded.file), ...writeBaseline(report, folder, heldTo)];
