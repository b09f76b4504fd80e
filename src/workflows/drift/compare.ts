// How a run differs from a baseline, and whether that fails the gate. Pure.
import { UsageError } from '../../base/errors.ts';
import { without } from '../../base/json.ts';
import { type BaselineCheck, baselineOf, isBaseline, UNFINISHED } from '../../report/baseline.ts';
import { NOTHING_MEASURED } from '../../report/status.ts';
import type { Baseline, Drift, Report, SettingChange, VerdictChange } from '../../report/types.ts';
import { explain } from './explain.ts';
import { FAIL_ON, failOnNames } from './fail-on.ts';
import { settingChanges } from './settings.ts';

export interface CompareOptions {
  /** `kernel` and `image`: changes that otherwise are only shown. */
  failOn?: readonly string[];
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

function settingReasons(settings: SettingChange[], failOn: readonly string[]): string[] {
  return [
    ...settings.filter(({ direction }) => direction === 'weaker').map(({ field }) => `${field} is weaker`),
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
  const settings = settingChanges(old.configuration, now.configuration);
  const upgraded = settings.some(({ field }) => field.startsWith('harness.'));
  const verdicts: VerdictChange[] = [];
  const known: string[] = [];
  const reasons: string[] = now.run === 'complete' ? [] : [UNFINISHED[now.run]];

  for (const id of [...new Set([...before.keys(), ...after.keys()])].sort()) {
    const [was, is, result] = [before.get(id), after.get(id), results.get(id)];
    // The one reason above stands for every check that an unfinished run left open.
    if (now.run !== 'complete' && is?.verdict === 'inconclusive') continue;
    const newTargets = without(is?.targets ?? [], was?.targets ?? []);
    if (was?.verdict === is?.verdict && newTargets.length === 0) {
      if (is?.verdict === 'fail' || is?.verdict === 'inconclusive') known.push(id);
      continue;
    }
    const spread = result?.findings?.find(({ target }) => newTargets.includes(target));
    const objected = objection(id, was, is, newTargets);
    const verdict = {
      id,
      old: was?.verdict ?? null,
      new: is?.verdict ?? result?.verdict ?? null,
      summary: spread?.message ?? result?.summary ?? '',
      newTargets,
      regression: objected !== null,
    };
    const explainedBy = is ? explain(verdict, settings) : [];
    const isWeakened = settings.some(({ field, direction }) => direction === 'weaker' && explainedBy.includes(field));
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
  reasons.push(...settingReasons(settings, options.failOn ?? []));
  if ([...after.values()].every(({ verdict }) => verdict === 'skipped')) reasons.push(NOTHING_MEASURED);
  return { baseline: { name: old.name, fingerprint: old.fingerprint }, verdicts, settings, known, reasons };
}
