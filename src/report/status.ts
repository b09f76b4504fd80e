import type { CheckResult, Drift, Report, Verdict } from './types.ts';

export const EXIT = { ok: 0, failed: 1, usage: 2, undecided: 3 } as const;

export function countVerdicts(checks: Pick<CheckResult, 'verdict'>[]): Record<Verdict, number> {
  const counts = { pass: 0, fail: 0, inconclusive: 0, skipped: 0 };
  for (const { verdict } of checks) counts[verdict]++;
  return counts;
}

/**
 * 0 if the gate passes, and 1 if something is worse or needs a review. A run that is not `complete`, in which nothing
 * passed, or in which checks have only become inconclusive, gives 3.
 */
export function driftExitCode({ causes, verdicts, settings }: Drift, complete: boolean): number {
  if (causes.length === 0) return complete ? EXIT.ok : EXIT.undecided;
  const worse =
    settings.some(({ direction }) => direction === 'weaker') ||
    verdicts.some((verdict) => verdict.regression && verdict.new === 'fail');
  const isUnanswered = ({ kind, key }: Drift['causes'][number]): boolean =>
    kind === 'no-answer' ||
    (kind === 'verdict' && verdicts.some((one) => one.id === key && one.new === 'inconclusive'));
  return worse || (complete && !causes.every(isUnanswered)) ? EXIT.failed : EXIT.undecided;
}

/** In wall-clock milliseconds. A time that no date can hold counts as long ago. */
export const endOf = ({ run }: Report): number => new Date(Date.parse(run.startedAt) + run.durationMs).getTime() || 0;

/**
 * With a baseline, the drift decides. Without one: 0 if something passed and nothing failed or is undecided, 1 on a
 * failure, and otherwise 3.
 */
export function exitCodeOf(report: Report): number {
  if (report.drift) return driftExitCode(report.drift, report.sandbox.started && !report.run.interrupted);
  const { pass, fail, inconclusive } = countVerdicts(report.checks);
  if (fail > 0) return EXIT.failed;
  return pass > 0 && inconclusive === 0 && !report.run.interrupted ? EXIT.ok : EXIT.undecided;
}
