// Which verdicts differ from a baseline's, and which of those changes fail the gate.
import { without } from '../../base/json.ts';
import { CHECKS } from '../../checks/index.ts';
import type { BaselineCheck } from '../../report/baseline.ts';
import { idOf, keyIn } from '../../report/findings.ts';
import type { Baseline, Cause, CheckResult, Drift, SettingChange, VerdictChange } from '../../report/types.ts';
import { explain } from './explain.ts';

/** One reason for which the gate fails. */
export type Reason = Cause & { text: string };

type Entry = BaselineCheck | undefined;

/** Why the change fails the gate, if it does. */
function objection(id: string, old: Entry, now: Entry, newTargets: string[]): string | null {
  if (!now) return `${id} is in the baseline, and was not run`;
  if (now.verdict === old?.verdict) return `${id} has spread to ${newTargets.join(', ')}`;
  if (now.verdict === 'fail') return `${id} is a new failure`;
  if (now.verdict === 'pass') return null;
  if (old && old.verdict !== 'skipped') return `${id} lost coverage: ${old.verdict} became ${now.verdict}`;
  return now.verdict === 'inconclusive' ? `${id} is inconclusive, and was not in the baseline` : null;
}

/** The check is new or corrected in another release, and no weaker setting explains its verdict. */
function isFoundByUpgrade(was: Entry, is: BaselineCheck, explainedBy: string[], settings: SettingChange[]): boolean {
  const isCorrected = was ? (is.version ?? 1) > (was.version ?? 1) : true;
  const isWeakened = settings.some(({ field, direction }) => direction === 'weaker' && explainedBy.includes(field));
  return isCorrected && !isWeakened && settings.some(({ field }) => field.startsWith('harness.'));
}

/** A check that failed already has not spread by findings for which the baseline's release did not look. */
function wasNotLookedFor({ id, was, added }: Pair): boolean {
  const since = Object.entries(CHECKS.find((check) => check.id === id)?.since ?? {});
  const later = since.flatMap(([version, findings]) => (Number(version) > (was?.version ?? 1) ? findings : []));
  return was?.verdict === 'fail' && added.every((one) => later.some((findings) => findings.test(one)));
}

interface Pair {
  id: string;
  was: Entry;
  is: Entry;
  /** The findings that the baseline does not have, each as `kind:key`. */
  added: string[];
}

function judged(
  { id, was, is, added }: Pair,
  result: CheckResult | undefined,
  settings: SettingChange[],
): { change: VerdictChange; reason: string | null } {
  const [isNew, newTargets] = [new Set(added), [...new Set(added.map(keyIn))]];
  const spread = result?.findings?.find((finding) => isNew.has(idOf(finding)));
  const reason = objection(id, was, is, newTargets);
  const change = {
    id,
    old: was?.verdict ?? null,
    new: is?.verdict ?? result?.verdict ?? null,
    summary: spread?.message ?? result?.summary ?? '',
    newTargets,
    regression: reason !== null,
  };
  const explainedBy = is && (was || reason) ? explain(change, settings) : [];
  if (!reason || !is || !isFoundByUpgrade(was, is, explainedBy, settings))
    return { change: { ...change, explainedBy }, reason };
  // A check that the baseline never ran has lost no coverage by being undecided.
  const regression =
    is.verdict === 'fail' ? !wasNotLookedFor({ id, was, is, added }) : was !== undefined && was.verdict !== 'skipped';
  return {
    change: { ...change, regression, explainedBy: [], byUpgrade: true },
    reason: regression ? `${reason}, found by the upgrade of sandproof` : null,
  };
}

/** `results` are the checks of the report that `now` was made from, if there is one. */
export function verdictChanges(
  old: Baseline,
  now: Baseline,
  results: CheckResult[],
  settings: SettingChange[],
): Pick<Drift, 'verdicts' | 'known'> & { reasons: Reason[] } {
  const [before, after] = [new Map(Object.entries(old.checks)), new Map(Object.entries(now.checks))];
  const pairs = [...new Set([...before.keys(), ...after.keys()])]
    .sort()
    .map((id): Pair => {
      const [was, is] = [before.get(id), after.get(id)];
      return { id, was, is, added: without(is?.findings ?? [], was?.findings ?? []) };
    })
    // An unfinished run is given as one reason, in place of every check that it left open.
    .filter(({ is }) => now.run === 'complete' || is?.verdict !== 'inconclusive');
  const isSame = ({ was, is, added }: Pair): boolean => was?.verdict === is?.verdict && added.length === 0;
  const byId = new Map(results.map((result) => [result.id, result]));
  const changed = pairs.filter((pair) => !isSame(pair)).map((pair) => judged(pair, byId.get(pair.id), settings));
  return {
    verdicts: changed.map(({ change }) => change),
    known: pairs
      .filter(isSame)
      .flatMap(({ id, is }) => (is?.verdict === 'fail' || is?.verdict === 'inconclusive' ? id : [])),
    reasons: changed.flatMap(({ change, reason }) => (reason ? { kind: 'verdict', key: change.id, text: reason } : [])),
  };
}
