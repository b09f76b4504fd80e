// The four verdicts, and the rule that chooses among them.

import { groupBy } from '../base/distinct.ts';
import { idOf } from '../report/findings.ts';
import type { Basis, Finding, Gap, Judgement, Measurement, SkipReason } from '../report/types.ts';

const TRY_AGAIN = 'Run it again. If the sandbox ends jobs early, allow them more time.';

export function pass(basis: Basis, summary: string): Judgement {
  return { verdict: 'pass', basis, summary };
}

/** One finding is kept for each kind and key. */
export function fail(basis: Basis, findings: Finding[]): Judgement {
  const distinct = groupBy<Finding>(findings, idOf).map(([first]) => first);
  return { verdict: 'fail', basis, summary: distinct[0]?.message ?? 'the promise was broken', findings: distinct };
}

/** Evidence that is merely missing, which another try may bring. */
export const missing = (what: string): Gap => ({ what, next: TRY_AGAIN, transient: true });

export function inconclusive(summary: string, next?: string): Judgement {
  const { what: _, ...advice } = next === undefined ? missing(summary) : { what: summary, next };
  return { verdict: 'inconclusive', summary, ...advice };
}

/** A sentence stands for `missing` evidence. */
type Doubt = Gap | string | false | null | undefined;

export interface Evidence {
  basis: Basis;
  /** Ways in which the promise was seen to be broken. */
  findings?: Finding[];
  /** Attempts that were not shown to be made. */
  unmade?: Doubt[];
  /** What could not be tried. Every verdict names them all. */
  gaps?: Gap[];
  /** Controls that did not hold. */
  unproven?: Doubt[];
  /** The summary of a pass. */
  kept: string;
  notes?: string[];
  measurements?: Measurement[];
}

/** The one rule: a broken promise beats missing evidence, which beats a pass. */
export function decide({ basis, findings = [], unmade = [], gaps = [], unproven = [], ...rest }: Evidence): Judgement {
  const found = findings.length === 0 && [...unmade, ...gaps, ...unproven].find(Boolean);
  const doubt = typeof found === 'string' ? missing(found) : found;
  const decided = findings.length > 0 ? fail(basis, findings) : pass(basis, rest.kept);
  const judgement = doubt ? inconclusive(doubt.what, doubt.transient ? undefined : doubt.next) : decided;
  const notes = [...gaps.flatMap((gap) => (gap === doubt ? [] : gap.what)), ...(rest.notes ?? [])];
  return { ...withNotes(judgement, notes), ...(rest.measurements && { measurements: rest.measurements }) };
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
