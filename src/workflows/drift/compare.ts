// How a run differs from a baseline, and whether that fails the gate. Pure.

import { groupBy } from '../../base/distinct.ts';
import { UsageError } from '../../base/errors.ts';
import { listed } from '../../checks/verdicts.ts';
import { baselineOf, isBaseline, UNFINISHED } from '../../report/baseline.ts';
import { partNames, partOf } from '../../report/parts.ts';
import type { Baseline, Drift, FingerprintPart, Report, SettingChange } from '../../report/types.ts';
import { FAIL_ON, failOnNames } from './fail-on.ts';
import { settingChanges } from './settings.ts';
import { alike } from './unrecorded.ts';
import { type Reason, verdictChanges } from './verdicts.ts';

export interface CompareOptions {
  /** `kernel` and `image`: changes that otherwise are only shown. */
  failOn?: readonly string[];
  /** Parts of the fingerprint in which a change of unknown direction has been reviewed. */
  allowChanged?: readonly string[];
}

/** Against a run that decided nothing, every later inconclusive would count as known. */
export function usableBaseline(source: Baseline | Report, name = 'this run'): Baseline {
  const baseline = baselineOf(source);
  if (baseline.run === 'complete') return baseline;
  throw new UsageError(`${name} cannot be a baseline: ${UNFINISHED[baseline.run]}. Record one from a complete run`);
}

function reviewReasons(settings: SettingChange[], allowed: FingerprintPart[]): Reason[] {
  const unknown = settings.filter(
    ({ direction, field }) => direction === 'unknown' && !allowed.includes(partOf(field)),
  );
  return groupBy(unknown, ({ field }) => partOf(field)).map((changes) => {
    const [part, fields] = [
      partOf(changes[0].field),
      listed([...new Set(changes.map(({ field }) => field.replace(/^supervisor\.(\{here\}\/)?/, '')))], 6),
    ];
    const text = `the ${part} changed in a way that needs review (${fields}); if it is intended, run sandproof accept on the report, or pass --allow-changed ${part}`;
    return { kind: 'review', key: part, text };
  });
}

function settingReasons(settings: SettingChange[], { failOn = [], allowChanged = [] }: CompareOptions): Reason[] {
  return [
    ...settings
      .filter(({ direction }) => direction === 'weaker')
      .map(({ field }): Reason => ({ kind: 'weaker', key: field, text: `${field} is weaker` })),
    ...reviewReasons(settings, partNames(allowChanged)),
    ...failOnNames(failOn)
      .filter((name) => settings.some(({ field }) => FAIL_ON[name].test(field)))
      .map((name): Reason => ({ kind: 'fail-on', key: name, text: `the ${name} changed` })),
  ];
}

function selectionNotices(verdicts: Drift['verdicts']): string[] {
  const isLopsided = verdicts.some(({ old, regression, byUpgrade }) => old === null && regression && !byUpgrade);
  return isLopsided
    ? ['This run has checks that the baseline did not run. Use the same --suite and --only for both.']
    : [];
}

/** Either side may be a baseline or a report. Throws a UsageError if `baseline` is of an unfinished run. */
export function compare(baseline: Baseline | Report, report: Baseline | Report, options: CompareOptions = {}): Drift {
  const [old, now] = [usableBaseline(baseline), baselineOf(report)];
  const { notices: ofViews, ...views } = alike(old.configuration, now.configuration);
  const settings = settingChanges(views.old, views.now);
  const changed = verdictChanges(old, now, isBaseline(report) ? [] : report.checks, settings);
  const { verdicts, known } = changed;
  const notices = [...ofViews, ...selectionNotices(verdicts)];
  const unfinished: Reason[] =
    now.run === 'complete' ? [] : [{ kind: 'unfinished', key: now.run, text: UNFINISHED[now.run] }];
  const reasons = [...unfinished, ...changed.reasons, ...settingReasons(settings, options)];
  const given = Object.values(now.checks).map(({ verdict }) => verdict);
  if (given.every((verdict) => verdict === 'skipped'))
    reasons.push({ kind: 'no-answer', key: 'measured', text: 'nothing was measured' });
  else if (reasons.length === 0 && !given.includes('pass'))
    reasons.push({ kind: 'no-answer', key: 'passed', text: 'nothing passed' });
  return {
    baseline: { name: old.name, fingerprint: old.fingerprint },
    verdicts,
    settings,
    known,
    ...(notices.length > 0 && { notices }),
    reasons: reasons.map(({ text }) => text),
    causes: reasons.map(({ kind, key }) => ({ kind, key })),
  };
}
