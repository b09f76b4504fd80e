// The baseline that a run is to be held to. It is read before the run, which may overwrite its file.
import { resolve } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { partNames } from '../../report/parts.ts';
import type { Baseline, Report } from '../../report/types.ts';
import { failOnNames } from './fail-on.ts';

export interface GateOptions {
  /** A baseline or a report, or the path of one. The run's report then has `drift`. */
  baseline?: string | Baseline | Report;
  /** `kernel` and `image`: changes that otherwise are only shown. */
  failOn?: string[];
  /** Parts of the fingerprint in which a change of unknown direction has been reviewed. */
  allowChanged?: string[];
  /** Where a relative path starts. */
  cwd?: string;
}

/** Gives the report with its drift, or unchanged if there is no baseline. */
export type Gate = (report: Report) => Report;

export async function openGate({ baseline, failOn = [], allowChanged = [], cwd }: GateOptions): Promise<Gate> {
  const options = { failOn: failOnNames(failOn), allowChanged: partNames(allowChanged) };
  if (baseline === undefined) {
    if (failOn.length > 0) throw new UsageError('--fail-on needs a --baseline to compare with');
    if (allowChanged.length > 0) throw new UsageError('--allow-changed needs a --baseline to compare with');
    return (report) => report;
  }
  if (baseline === '') throw new UsageError('--baseline needs the path of a baseline or a report');
  const [{ compare, usableBaseline }, read] = await Promise.all([
    import('./compare.ts'),
    import('../../report/read-baseline.ts'),
  ]);
  const old =
    typeof baseline === 'string'
      ? usableBaseline(read.readComparable(cwd ? resolve(cwd, baseline) : baseline), baseline)
      : usableBaseline(read.parseComparable(baseline, 'the baseline'));
  return (report) => {
    const drift = compare(old, report, options);
    if (typeof baseline === 'string') drift.baseline.file = baseline;
    return { ...report, drift };
  };
}
