// Makes a run the baseline.
import { chownSync, existsSync, realpathSync, statSync } from 'node:fs';
import { UsageError } from '../../base/errors.ts';
import { plain } from '../../base/escape.ts';
import { writeAtomically } from '../../host/atomic.ts';
import { isBaseline, renderBaseline } from '../../report/baseline.ts';
import { readReport } from '../../report/read.ts';
import { readComparable } from '../../report/read-baseline.ts';
import type { Drift, Report } from '../../report/types.ts';
import { compare, usableBaseline } from './compare.ts';

export interface Accepted {
  report: Report;
  /** From the baseline that was replaced. Null if there was none. */
  drift: Drift | null;
}

export function accept(reportFile: string, baselineFile: string): Accepted {
  const report = readReport(reportFile);
  const refusal = (why: string): UsageError => new UsageError(plain(`${why}, so nothing was written`));
  usableBaseline(report, reportFile);
  if (report.drill) throw refusal(`${reportFile} is the report of a drill`);
  if (report.summary.pass === 0)
    throw refusal(`no check passed in ${reportFile}, and no run could pass a gate on that`);
  const old = existsSync(baselineFile) ? readComparable(baselineFile) : null;
  if (old && !isBaseline(old)) throw refusal(`${baselineFile} is a report, which a baseline must not replace`);
  const drift = old?.run === 'complete' ? compare(old, report) : null;
  const earlier = old && statSync(baselineFile);
  const file = earlier ? realpathSync(baselineFile) : baselineFile;
  writeAtomically(file, renderBaseline(report), earlier ? earlier.mode & 0o777 : undefined);
  if (earlier && process.getuid?.() === 0) chownSync(file, earlier.uid, earlier.gid);
  return { report, drift };
}
