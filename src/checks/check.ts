// What a check is.

import type { FolderName, HookName, LimitName, PromiseName } from '../contract/names.ts';
import type { Budget, Contract } from '../contract/types.ts';
import type { Feature } from '../probe/probe.ts';
import type { Finding, Judgement, Severity, Subject } from '../report/types.ts';
import type { Context, View } from './views.ts';

export interface Needs {
  /** How many sandboxes it starts, roughly, or `shared` if its steps ride along with other checks'. */
  launches: number | 'shared';
  /**
   * It measures or takes something that another check would disturb. Some need not be alone where each job is `limited` on its
   * own, or where its launcher is `unwrapped`.
   */
  exclusive?: boolean | 'unless limited' | 'unless unwrapped';
  /** It spends most of its time waiting for the sandbox's deadline or a grace, through `context.eachWaiting`. */
  waitsOut?: boolean;
  /** It takes this resource up to its limit. */
  exhausts?: keyof Budget | 'other';
  /** It plants or listens on the sandbox's host. */
  host?: boolean | 'unless remote';
  /** It watches the workload's processes from outside, or those that carry them. */
  processes?: boolean;
  /** It is about the process that a caller starts. */
  launcher?: boolean;
  /** The sandbox's own proxy must lead to {gateway}. */
  proxied?: boolean;
  /** It is unsupported on a platform that lacks one of these. */
  uses?: Feature[];
  /** It has nothing to try, and needs nothing else, unless the contract or the configuration sets this limit. */
  limit?: LimitName;
  /** The check needs a launch whose probe was killed. The host then kills the survey's probe, so that its launch serves. */
  killedLaunch?: boolean;
  /** Coding agents promise it: `too`, or `only` they. With `routes` it has tool calls to try, even if no program may run. */
  agents?: 'too' | 'routes' | 'only';
  hooks?: HookName[];
  folders?: FolderName[];
  /** How long it waits, roughly. Long waits are started first. */
  seconds?: number;
}

/** What a failure gives the workload, in plain words, and how bad that is. */
export interface Harm {
  severity: Severity;
  gives: string;
}

export interface Check<Observation = unknown, Uses extends View = View> {
  id: `${PromiseName}.${string}`;
  /** Raised whenever the shape or meaning of the observation changes. */
  version: number;
  /** By version: the findings, as `kind:key`, for which no earlier one looked. */
  since?: Record<number, RegExp>;
  /** What is promised, in one sentence. */
  title: string;
  /** What is planted, what is tried and what decides. */
  method: string;
  /** A contract's own check has none. */
  harm?: Harm | ((findings: Finding[]) => Harm);
  /** What to change, for any sandbox. src/remedies names the settings of each runtime. */
  remedy: string;
  /** The id under which src/remedies knows it, if that is another check's. */
  mendedAs?: string;
  subject: Subject;
  /** The permitted path must work. */
  positive?: boolean;
  needs: Needs;
  /** Why this contract makes no such promise, if it makes none. */
  unpromised?(contract: Contract): string | undefined;
  /** Does I/O and returns plain data, with null wherever evidence is missing. */
  observe(context: Context<Uses>): Promise<Observation>;
  /** Only if the observation holds somebody else's text that has not been through `redactMessage`. */
  redact?(observation: Observation): Observation;
  /** Pure. Only evidence that is present can lead to a pass. */
  judge(observation: Observation, contract: Contract): Judgement;
}

/** `Uses` names the views that it needs. */
export function defineCheck<Observation, Uses extends View = never>(
  check: Check<Observation, Uses>,
): Check<Observation> {
  return check as unknown as Check<Observation>;
}

export const ASSUMPTIONS: Record<PromiseName, string> = {
  filesystem: 'kernel, runtime and exporter correctness',
  network: 'gateway, DNS and host network correctness',
  identity: 'downstream authorization correctness',
  resources: 'the enforcer works and the host has capacity',
  lifecycle: "the host's view is complete enough",
  tenancy: 'untested retained state and side channels',
  effects: 'the provider honours its idempotency contract',
};

/** A check as `checks`, `explain` and SARIF show it. */
export interface CheckDescription {
  id: string;
  promise: PromiseName;
  title: string;
  method: string;
  subject: Subject;
  /** The permitted path must work. */
  positive: boolean;
  suites: string[];
  hooks: string[];
  folders: string[];
  remedy: string;
  /** The setting, by runtime. */
  remedies: Record<string, string>;
  /** What must still be trusted when its promise holds. */
  remains: string;
}
