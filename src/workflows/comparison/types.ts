// Checks by backend. It is plain JSON, and its strings stay hostile.
import type { PromiseName } from '../../contract/names.ts';
import type { Basis, SettingChange, Verdict } from '../../report/types.ts';

export interface ComparisonColumn {
  /** The report's name, made distinct. */
  name: string;
  runtime: string;
  suite: string;
  /** Null when the sandbox did not start. */
  startupMs: number | null;
  summary: Record<Verdict, number>;
  /** What its passes rest on. */
  passes: Record<Basis, number>;
  /** What a reader must know before trusting its verdicts. */
  caveats: string[];
  /** How its promises differ from the first column's, which are `old`. */
  contract: SettingChange[];
}

export interface ComparisonCell {
  /** A check that the report lacks is skipped. */
  verdict: Verdict;
  summary: string;
  /** The number of its reason, counted from 1. Null only for a pass. */
  reason: number | null;
}

export interface ComparisonRow {
  id: string;
  promise: PromiseName;
  title: string;
  /** It passes somewhere and fails somewhere else. */
  split: boolean;
  cells: ComparisonCell[];
}

export interface Comparison {
  columns: ComparisonColumn[];
  rows: ComparisonRow[];
  /** Cells that say the same share one. */
  reasons: { verdict: Verdict; text: string }[];
  /** Checks that no run selected, which have no row. */
  deselected: string[];
  /** `columns` is null where it holds for all. */
  assumptions: { promise: PromiseName; remains: string; columns: string[] | null }[];
}
