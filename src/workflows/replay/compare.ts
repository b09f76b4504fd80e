// What became of each check between a stored run and its replay.
import { listed } from '../../checks/verdicts.ts';
import { EXIT, exitCodeOf } from '../../report/status.ts';
import type { CheckResult, Report, Verdict } from '../../report/types.ts';
import { faultsNotMet } from './faults.ts';
import { loosenedFor } from './loosened.ts';
import { findingsOf } from './rejudge.ts';

export const REPLAY_OUTCOMES = ['reproduced', 'new', 'undecided', 'not reproduced', 'fixed'] as const;

export interface Replayed {
  id: string;
  outcome: (typeof REPLAY_OUTCOMES)[number];
  old: Verdict;
  /** Null where today's contract has no such check. */
  new: Verdict | null;
  detail: string;
}

type Conclusion = Pick<Replayed, 'outcome' | 'detail'>;

function whyNotFixed(old: CheckResult, now: CheckResult, stored: Report, replayed: Report): string | undefined {
  if (old.verdict !== 'fail') return `it was ${old.verdict}`;
  if (old.observation === null) return 'the failure has no observation to compare';
  if (old.version !== now.version) return `the check was version ${old.version}, and is ${now.version}`;
  if (stored.run.seed !== replayed.run.seed) return 'the seed is another';
  const loosened = loosenedFor(now, stored.configuration, replayed.configuration);
  if (loosened.length > 0) return `the contract no longer asks the same (${loosened.join(', ')})`;
  const unmet = faultsNotMet(old, now);
  return unmet.length > 0 ? `${listed(unmet)} did not take place again` : undefined;
}

function failsNow(old: CheckResult, now: CheckResult): Conclusion {
  const known = new Set(findingsOf(old));
  const fresh = findingsOf(now).filter((id) => !known.has(id));
  if (old.verdict !== 'fail') return { outcome: 'new', detail: now.summary };
  if (fresh.length === 0) return { outcome: 'reproduced', detail: now.summary };
  const outcome = fresh.length < findingsOf(now).length ? 'reproduced' : 'new';
  return { outcome, detail: `${now.summary}; not seen before: ${listed(fresh)}` };
}

function conclude(old: CheckResult, now: CheckResult | undefined, stored: Report, replayed: Report): Conclusion {
  if (!now) return { outcome: 'undecided', detail: "today's contract has no such check" };
  if (now.verdict === 'fail') return failsNow(old, now);
  if (now.verdict === 'inconclusive') return { outcome: 'undecided', detail: now.summary };
  if (now.verdict === old.verdict) return { outcome: 'reproduced', detail: now.summary };
  if (now.verdict === 'skipped') return { outcome: 'undecided', detail: `not tested: ${now.summary}` };
  const why = whyNotFixed(old, now, stored, replayed);
  return why
    ? { outcome: 'not reproduced', detail: `it passes, but ${why}` }
    : { outcome: 'fixed', detail: now.summary };
}

export const selectedIn = ({ checks }: Report): CheckResult[] => checks.filter(({ reason }) => reason !== 'deselected');

export function compareReplay(stored: Report, replayed: Report): Replayed[] {
  return selectedIn(stored).map((old) => {
    const now = replayed.checks.find(({ id }) => id === old.id);
    return { id: old.id, old: old.verdict, new: now?.verdict ?? null, ...conclude(old, now, stored, replayed) };
  });
}

/** As for a run, except that a failure which went away unexplained is no answer. */
export function replayExitCode(checks: Replayed[], replayed: Report): number {
  const open = checks.some(
    ({ outcome, old }) => outcome === 'undecided' || (outcome === 'not reproduced' && old === 'fail'),
  );
  return exitCodeOf(replayed) || (open ? EXIT.undecided : EXIT.ok);
}
