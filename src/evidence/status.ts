import type { CheckResult, Report, Verdict } from './report.ts';

export const EXIT = { ok: 0, failed: 1, usage: 2, undecided: 3 } as const;

export function countVerdicts(checks: Pick<CheckResult, 'verdict'>[]): Record<Verdict, number> {
  const counts = { pass: 0, fail: 0, inconclusive: 0, skipped: 0 };
  for (const { verdict } of checks) counts[verdict]++;
  return counts;
}

/** 0 if something passed and nothing failed or is undecided; 1 on a failure; otherwise 3. */
export function exitCodeOf(report: Report): number {
  const { pass, fail, inconclusive } = countVerdicts(report.checks);
  if (fail > 0) return EXIT.failed;
  return pass > 0 && inconclusive === 0 && !report.run.interrupted ? EXIT.ok : EXIT.undecided;
}
