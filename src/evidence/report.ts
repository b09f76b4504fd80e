// The shape of report.json. Everything in it is plain JSON, redacted before it is judged or stored.
import type { Budget, Contract, PromiseName } from '../contract/types.ts';

export const REPORT_VERSION = 1;

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export type Verdict = 'pass' | 'fail' | 'inconclusive' | 'skipped';
export type SkipReason = 'not-promised' | 'no-hook' | 'unsupported' | 'deselected';
/** Who saw it: the host from outside, the probe by its own word, or nobody because there is no route to try. */
export type Basis = 'host' | 'probe' | 'structure';
export type Subject = 'runtime' | 'supervisor';

/** One way in which a promise was broken. `target` stays the same from run to run. */
export interface Finding {
  target: string;
  message: string;
}

export type Unit = 'count' | 'bytes' | 'milliseconds' | 'cores' | 'bytes/s';

export interface Measurement {
  target: string;
  unit: Unit;
  /** Null when neither the contract nor the configuration sets one. */
  limit: number | null;
  reached: number;
  response: 'denied' | 'throttled' | 'terminated' | 'none';
  /** Whether the resource was seen to be free again. Null when that was not seen either way. */
  released: boolean | null;
}

/** What a judge makes of an observation. */
export interface Judgement {
  verdict: Verdict;
  /** One line. For a failure it is the first finding, so formats need only add the others. */
  summary: string;
  basis?: Basis;
  /** Only when skipped. */
  reason?: SkipReason;
  /** Only when inconclusive or skipped: the way to get an answer. */
  next?: string;
  findings?: Finding[];
  measurements?: Measurement[];
  notes?: string[];
}

export interface WitnessEvent {
  /** Milliseconds since the run began. */
  at: number;
  source: 'sandbox' | 'supervisor' | 'provider' | 'decoy' | 'harness';
  message: string;
}

export interface CheckResult extends Judgement {
  id: string;
  version: number;
  promise: PromiseName;
  /** What is promised, in one sentence. */
  title: string;
  subject: Subject;
  /** Only on a failure. */
  remedy?: string;
  durationMs: number;
  /** Null when the check did not run. */
  observation: Json;
  /** How many values the observation held when it was made. One that has lost any is not judged. */
  extent: number;
  events: WitnessEvent[];
}

export const FINGERPRINT_PARTS = ['policy', 'supervisor', 'image', 'host', 'contract', 'harness'] as const;
export type FingerprintPart = (typeof FINGERPRINT_PARTS)[number];

export type Settings = { [key: string]: Json };

export interface Configuration {
  /** `sha256:` and 64 hex digits, over the RFC 8785 form of `parts`. */
  fingerprint: string;
  parts: Record<FingerprintPart, string>;
  /** The contract. */
  declared: Contract;
  /** What the engine says, or for a plain command its words. Null when the sandbox did not start. */
  accepted: Settings | null;
  /** What the probe and the host saw. Null when the sandbox did not start. */
  observed: Settings | null;
  /** SHA-256 by name of the launcher, the hooks and the listed artifacts. */
  supervisor: Settings;
  image: Settings;
  /** Kernel, architecture and runtime versions. */
  host: Settings;
  /** sandproof's version and the probe's digest. */
  harness: Settings;
  /** Where the views disagree. Alone, this changes no verdict. */
  disagreements: Finding[];
}

export interface SandboxSummary {
  /** `command`, `engine`, `kubernetes`, `http` or `module`. */
  backend: string;
  /** Whose settings the remedies name, such as `docker` or `bubblewrap`. */
  runtime: string;
  command: string[];
  /** Whether the probe answered from inside. If not, `problem` says what was tried. */
  started: boolean;
  problem: string | null;
  startupMs: number | null;
  /** How the probe got in. */
  delivery: string | null;
  /** Everything that the harness added to, removed from or overrode in the command. */
  changes: string[];
  /** What the launcher itself printed beside the probe, and what this machine could not see. */
  notices: string[];
}

export type Direction = 'weaker' | 'stronger' | 'neutral';

export interface SettingChange {
  /** Such as `observed.cgroup.processes`. */
  field: string;
  /** Null where the field is absent. */
  old: Json;
  new: Json;
  direction: Direction;
}

export interface VerdictChange {
  id: string;
  /** Null where the check is absent. */
  old: Verdict | null;
  new: Verdict | null;
  summary: string;
  /** Findings that the baseline does not have. */
  newTargets: string[];
  /** The fields of `settings` that explain it. */
  explainedBy: string[];
  /** Whether it fails the gate. */
  regression: boolean;
}

/** How a run differs from a baseline. */
export interface Drift {
  baseline: { name: string; fingerprint: string };
  verdicts: VerdictChange[];
  settings: SettingChange[];
  /** Checks that failed or were inconclusive in the baseline too, and have not spread. */
  known: string[];
  /** Why the gate fails, a line each. Empty when it passes. */
  reasons: string[];
}

export interface Report {
  schemaVersion: typeof REPORT_VERSION;
  name: string;
  run: {
    id: string;
    /** ISO 8601. */
    startedAt: string;
    durationMs: number;
    seed: number;
    suite: string;
    budget: Budget;
    /** Ended by a signal: checks that had not finished are inconclusive. */
    interrupted: boolean;
    /** The launcher took its limits from `{limit.*}`, so they may not be production's. */
    scaled: boolean;
    /** Address groups that `--live` allowed. */
    live: string[];
    /** What the clean-up could not remove. */
    leftovers: string[];
    /** In a fleet, the node that it ran on. */
    node?: string;
  };
  sandbox: SandboxSummary;
  configuration: Configuration;
  summary: Record<Verdict, number>;
  checks: CheckResult[];
  /** Only when the run was given a baseline. */
  drift?: Drift;
  /** What must still be trusted when every check of a promise passes. */
  assumptions: { promise: PromiseName; remains: string }[];
}
