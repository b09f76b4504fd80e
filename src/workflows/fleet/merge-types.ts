// The reports of many nodes as one. It is plain JSON, and its strings stay hostile.
import type { Report, SettingChange, Severity, Verdict, VerdictChange } from '../../report/types.ts';

export const FLEET_KIND = 'sandproof-fleet';
export const FLEET_VERSION = 1;

/** A node with its report, or with why there is none. */
export type FleetMember = { name: string; report: Report; file?: string } | { name: string; problem: string };

export interface MergeOptions {
  /** In milliseconds. A node whose latest report is older gave no answer. */
  maxAge?: number | undefined;
  /** The nodes that must have reported. */
  expected?: readonly string[] | undefined;
  now?: number;
}

export interface Trouble {
  id: string;
  verdict: 'fail' | 'inconclusive';
  summary: string;
  severity?: Severity;
}

/** Nodes with one fingerprint and the same verdicts. Summaries are those of the first that was read. */
export interface FleetGroup {
  nodes: string[];
  fingerprint: string;
  /** By each node's own gate, or with no baseline by its verdicts. */
  outcome: 'pass' | 'fail' | 'undecided';
  /** That of each node's own run, in which a baseline may have excused known problems. */
  exitCode: number;
  /** A setting is weaker than in those nodes' own baseline. */
  weaker: boolean;
  summary: Record<Verdict, number>;
  troubles: Trouble[];
  /** How it differs from the usual group, which is `old`. Null for the usual group itself. */
  odd: { sameFingerprint: boolean; settings: SettingChange[]; verdicts: VerdictChange[] } | null;
}

export interface SilentNode {
  name: string;
  why: string;
  /** What had failed before the run was cut short. */
  troubles: Trouble[];
}

export interface Fleet {
  kind: typeof FLEET_KIND;
  schemaVersion: typeof FLEET_VERSION;
  /** Counts of nodes. The last four add up to the first. */
  summary: { nodes: number; pass: number; fail: number; undecided: number; unanswered: number };
  /** The odd groups, the smallest first, and last the usual one. */
  groups: FleetGroup[];
  /** No group is the largest, so the usual one is the one that did best. */
  tied: boolean;
  unanswered: SilentNode[];
  /** When the runs that count have ended. Null if none has. */
  finished: { earliest: string; latest: string } | null;
}
