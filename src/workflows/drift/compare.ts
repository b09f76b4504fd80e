// How a run differs from a baseline, and whether that fails the gate. Pure.

import { groupBy } from '../../base/distinct.ts';
import { UsageError } from '../../base/errors.ts';
import { without } from '../../base/json.ts';
import { listed } from '../../checks/verdicts.ts';
import { type BaselineCheck, baselineOf, isBaseline, UNFINISHED } from '../../report/baseline.ts';
import { NOTHING_MEASURED, NOTHING_PASSED } from '../../report/status.ts';
import type { Baseline, Drift, FingerprintPart, Report, SettingChange, VerdictChange } from '../../report/types.ts';
import { explain } from './explain.ts';
import { FAIL_ON, failOnNames } from './fail-on.ts';
import { partNames, partOf } from './parts.ts';
import { settingChanges } from './settings.ts';
import { alike } from './undigested.ts';

export interface CompareOptions {
  /** `kernel` and `image`: changes that otherwise are only shown. */
  failOn?: readonly string[];
  /** Parts of the fingerprint in which a change of unknown direction has been reviewed. */
  allowChanged?: readonly string[];
}

type Entry = BaselineCheck | undefined;

/** Against a run that decided nothing, every later inconclusive would count as known. */
export function usableBaseline(source: Baseline | Report, name = 'this run'): Baseline {
  const baseline = baselineOf(source);
  if (baseline.run === 'complete') return baseline;
  throw new UsageError(`${name} cannot be a baseline: ${UNFINISHED[baseline.run]}. Record one from a complete run`);
}

/** Why the change fails the gate, if it does. */
function objection(id: string, old: Entry, now: Entry, newTargets: string[]): string | null {
  if (!now) return `${id} is in the baseline, and was not run`;
  if (now.verdict === old?.verdict) return `${id} has spread to ${newTargets.join(', ')}`;
  if (now.verdict === 'fail') return `${id} is a new failure`;
  if (now.verdict === 'pass') return null;
  if (old && old.verdict !== 'skipped') return `${id} lost coverage: ${old.verdict} became ${now.verdict}`;
  return now.verdict === 'inconclusive' ? `${id} is inconclusive, and was not in the baseline` : null;
}

function reviewReasons(settings: SettingChange[], allowed: FingerprintPart[]): string[] {
  const unknown = settings.filter(
    ({ direction, field }) => direction === 'unknown' && !allowed.includes(partOf(field)),
  );
  return groupBy(unknown, ({ field }) => partOf(field)).map((changes) => {
    const [part, fields] = [partOf(changes[0].field), listed([...new Set(changes.map(({ field }) => field))], 6)];
    return `the ${part} changed in a way that needs review (${fields}); if it is intended, pass --allow-changed ${part}`;
  });
}

function settingReasons(settings: SettingChange[], { failOn = [], allowChanged = [] }: CompareOptions): string[] {
  return [
    ...settings.filter(({ direction }) => direction === 'weaker').map(({ field }) => `${field} is weaker`),
    ...reviewReasons(settings, partNames(allowChanged)),
    ...failOnNames(failOn)
      .filter((name) => settings.some(({ field }) => FAIL_ON[name].test(field)))
      .map((name) => `the ${name} changed`),
  ];
}

/** Either side may be a baseline or a report. Throws a UsageError if `baseline` is of an unfinished run. */
export function compare(baseline: Baseline | Report, report: Baseline | Report, options: CompareOptions = {}): Drift {
  const [old, now] = [usableBaseline(baseline), baselineOf(report)];
  const [before, after] = [new Map(Object.entries(old.checks)), new Map(Object.entries(now.checks))];
  const results = new Map(isBaseline(report) ? [] : report.checks.map((check) => [check.id, check]));
  const { notices, ...views } = alike(old.configuration, now.configuration);
  const settings = settingChanges(views.old, views.now);
  const upgraded = settings.some(({ field }) => field.startsWith('harness.'));
  const weaker = new Set(settings.flatMap(({ field, direction }) => (direction === 'weaker' ? field : [])));
  const verdicts: VerdictChange[] = [];
  const known: string[] = [];
  let reasons: string[] = now.run === 'complete' ? [] : [UNFINISHED[now.run]];

  for (const id of [...new Set([...before.keys(), ...after.keys()])].sort()) {
    const [was, is, result] = [before.get(id), after.get(id), results.get(id)];
    // The one reason above stands for every check that an unfinished run left open.
    if (now.run !== 'complete' && is?.verdict === 'inconclusive') continue;
    const newTargets = without(is?.targets ?? [], was?.targets ?? []);
    if (was?.verdict === is?.verdict && newTargets.length === 0) {
      if (is?.verdict === 'fail' || is?.verdict === 'inconclusive') known.push(id);
      continue;
    }
    const isNew = new Set(newTargets);
    const spread = result?.findings?.find(({ target }) => isNew.has(target));
    const objected = objection(id, was, is, newTargets);
    const verdict = {
      id,
      old: was?.verdict ?? null,
      new: is?.verdict ?? result?.verdict ?? null,
      summary: spread?.message ?? result?.summary ?? '',
      newTargets,
      regression: objected !== null,
    };
    const explainedBy = is && (was || objected) ? explain(verdict, settings) : [];
    const isWeakened = explainedBy.some((field) => weaker.has(field));
    const isCorrected = was ? (is?.version ?? 1) > (was.version ?? 1) : true;
    if (objected && upgraded && is && isCorrected && !isWeakened) {
      // A check that the baseline never ran has lost no coverage by being undecided.
      const regression = is.verdict === 'fail' || (was !== undefined && was.verdict !== 'skipped');
      if (regression) reasons.push(`${objected}, found by the upgrade of sandproof`);
      verdicts.push({ ...verdict, regression, explainedBy: [], byUpgrade: true });
      continue;
    }
    if (objected) reasons.push(objected);
    verdicts.push({ ...verdict, explainedBy });
  }
  reasons = reasons.concat(settingReasons(settings, options));
  const given = [...after.values()].map(({ verdict }) => verdict);
  if (given.every((verdict) => verdict === 'skipped')) reasons.push(NOTHING_MEASURED);
  else if (reasons.length === 0 && !given.includes('pass')) reasons.push(NOTHING_PASSED);
  return {
    baseline: { name: old.name, fingerprint: old.fingerprint },
    verdicts,
    settings,
    known,
    ...(notices.length > 0 && { notices }),
    reasons,
  };
}
