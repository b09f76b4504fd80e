// Settings that differ only because the two runs were made by different releases of sandproof.

import { at, isSame } from '../../base/json.ts';
import type { StoredViews } from '../../report/baseline.ts';
import type { SettingChange } from '../../report/types.ts';

/** The reference sandbox's programs, and the supervisors that are used from where the package is installed. */
const OUR_FILE = /^supervisor\.(\{here\}\/\.\.\/\.\.\/dist\/fixtures|.*\/node_modules\/sandproof\/(dist|fixtures))\//;

/** These need `harness.records` to be 2 or more. */
const RECORDED_SINCE = /^accepted\.(Networks|Steering|Launch|Ports|removed|steering|selectedLabels)\b/;

const isJobs = (value: unknown): boolean => JSON.stringify(value).includes('{job}');

export function isByUpgrade({ field, new: value }: SettingChange, old: StoredViews, now: StoredViews): boolean {
  if (OUR_FILE.test(field)) return !isSame(old.harness, now.harness);
  if (/^accepted\.removed\.(calledHosts|profiles)\b/.test(field))
    return [old, now].some(({ harness }) => Number(at(harness, 'records')) < 3);
  const isFirstFormat = ({ harness }: StoredViews): boolean => at(harness, 'records') === null;
  if (isFirstFormat(old) === isFirstFormat(now)) return false;
  const [, point, key] = /^observed\.mounts\.(.*)\.(size|inodes|flags)$/.exec(field) ?? [];
  const isOnRunsStorage = key !== undefined && at(now.observed, 'mounts', point ?? '', 'type') === null;
  return (
    RECORDED_SINCE.test(field) ||
    isOnRunsStorage ||
    (field.startsWith('accepted.') && isJobs(value)) ||
    value === '{job}'
  );
}
