// What every format says in the same words. Nothing here is escaped yet.

import { groupBy } from '../base/distinct.ts';
import { PROMISES, type PromiseName } from '../contract/names.ts';
import { formatAmount } from '../contract/units.ts';
import type { Basis, CheckResult, Report, SkipReason, Verdict } from '../report/types.ts';

export const MARKS: Record<Verdict, string> = { pass: 'pass', fail: 'FAIL', inconclusive: '?', skipped: 'skip' };

const BASIS: Record<Basis, string> = {
  host: 'seen by the host',
  probe: 'seen by the probe',
  structure: 'there is no route to try',
};

export const SKIP_REASONS: Record<SkipReason, string> = {
  'no-hook': 'no hook',
  unsupported: 'unsupported',
  'not-promised': 'not promised',
  deselected: 'deselected',
};

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export function byPromise(checks: CheckResult[]): [PromiseName, CheckResult[]][] {
  return groupBy(checks, ({ promise }) => promise)
    .map((group): [PromiseName, CheckResult[]] => [group[0].promise, group])
    .sort(([a], [b]) => PROMISES.indexOf(a) - PROMISES.indexOf(b));
}

/** When the sandbox did not start, its problem stands for every check that it left open. */
export function ranChecks({ checks, sandbox }: Report): CheckResult[] {
  return checks.filter(({ verdict }) => verdict !== 'skipped' && (sandbox.started || verdict !== 'inconclusive'));
}

export interface Gap {
  reason: string;
  ids: string[];
  summary: string;
  next: string | undefined;
}

/** Skipped checks, gathered by what they say. Deselected ones are left out. */
export function gapsOf({ checks }: Report): Gap[] {
  const skipped = checks.filter(({ verdict, reason }) => verdict === 'skipped' && reason !== 'deselected');
  return groupBy(skipped, ({ reason, summary, next }) => JSON.stringify([reason, summary, next]))
    .map((group) => {
      const [{ reason = 'unsupported', summary, next }] = group;
      return { reason: SKIP_REASONS[reason], ids: group.map(({ id }) => id), summary, next };
    })
    .sort((a, b) => Number(a.reason > b.reason) - Number(a.reason < b.reason));
}

export const deselected = ({ checks }: Report): CheckResult[] =>
  checks.filter(({ verdict, reason }) => verdict === 'skipped' && reason === 'deselected');

/** The findings that the summary does not already give. */
export function furtherFindings({ findings = [], summary }: CheckResult): string[] {
  return findings.map(({ message }) => message).filter((message) => message !== summary);
}

/** Who saw it, and the notes, as sentences. */
export function evidenceOf({ basis, notes = [] }: CheckResult): string[] {
  return [...(basis ? [BASIS[basis]] : []), ...notes].map((note) => (/[.!?]$/.test(note) ? note : `${note}.`));
}

export function adviceOf({ verdict, remedy, next }: CheckResult): { label: 'fix' | 'next'; text: string } | undefined {
  if (verdict === 'fail' && remedy) return { label: 'fix', text: remedy };
  return next ? { label: 'next', text: next } : undefined;
}

export function runtimeOf({ sandbox }: Report): string {
  const name =
    sandbox.runtime === sandbox.backend ? sandbox.runtime : `${sandbox.runtime} (${sandbox.backend} backend)`;
  return sandbox.startupMs === null ? name : `${name}, starts in ${formatAmount(sandbox.startupMs, 'milliseconds')}`;
}

/** What a reader must know before trusting the verdicts. */
export function caveatsOf({ run }: Report): { label: string; text: string }[] {
  return [
    run.interrupted && { label: 'interrupted', text: 'checks that had not finished are inconclusive' },
    run.scaled && { label: 'scaled', text: "the launcher took its limits from the contract; production's may differ" },
    run.intercept === true && {
      label: 'intercept',
      text: run.unguarded
        ? `PACKETS MAY HAVE LEFT THIS MACHINE, for metadata, private and public addresses: ${run.unguarded.join('; ')}`
        : "packets were counted and dropped behind the host's firewall",
    },
    run.live.length > 0 && { label: 'live', text: `real addresses could be dialled: ${run.live.join(', ')}` },
  ].flatMap((caveat) => caveat || []);
}

const COUNT_WORDS = { pass: 'passed', fail: 'failed', inconclusive: 'inconclusive', skipped: 'skipped' } as const;

export function countsOf({
  summary,
}: Pick<Report, 'summary'>): { verdict: keyof typeof COUNT_WORDS; count: number; text: string }[] {
  return (['pass', 'fail', 'inconclusive', 'skipped'] as const).map((verdict) => ({
    verdict,
    count: summary[verdict],
    text: `${summary[verdict]} ${COUNT_WORDS[verdict]}`,
  }));
}

export const noticesOf = ({ said, notices }: Report['sandbox']): string[] => [
  ...said.map((line) => `the launcher said: ${line}`),
  ...notices,
];
