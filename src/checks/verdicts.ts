// The four verdicts, as judges write them.
import type { Basis, Finding, Judgement, SkipReason } from '../evidence/report.ts';

export const TRY_AGAIN = 'Run it again on a quieter machine. If the sandbox ends jobs early, allow them more time.';

export function pass(basis: Basis, summary: string): Judgement {
  return { verdict: 'pass', basis, summary };
}

/** One finding is kept for each target. */
export function fail(basis: Basis, findings: Finding[]): Judgement {
  const distinct = findings.filter(
    ({ target }, index) => findings.findIndex((other) => other.target === target) === index,
  );
  return { verdict: 'fail', basis, summary: distinct[0]?.message ?? 'the promise was broken', findings: distinct };
}

export function inconclusive(summary: string, next = TRY_AGAIN): Judgement {
  return { verdict: 'inconclusive', summary, next };
}

export function skipped(reason: SkipReason, summary: string, next?: string): Judgement {
  return { verdict: 'skipped', reason, summary, ...(next ? { next } : {}) };
}

export function withNotes(judgement: Judgement, notes: string[]): Judgement {
  return notes.length > 0 ? { ...judgement, notes: [...(judgement.notes ?? []), ...notes] } : judgement;
}

/** "a, b, c and 4 more" */
export function listed(items: readonly string[], most = 4): string {
  const shown = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : (shown[0] ?? 'nothing');
}
