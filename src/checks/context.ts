// All that the runner can do for checks. Each check gets only the views of it that it names.

import type { Attachment } from '../backends/attachment.ts';
import type { HookName } from '../contract/names.ts';
import type { Budget, Contract, Hook, Terms } from '../contract/types.ts';
import type { Canaries } from '../host/canaries.ts';
import type { Provider } from '../host/provider.ts';
import type { Step } from '../probe/steps.ts';
import type { Reply, Transcript } from '../probe/transcript.ts';
import type { Gap, Inventory, WitnessEvent } from '../report/types.ts';
import type { AgentUnderTest } from '../session/agent.ts';
import type { Gateway } from '../session/gateway.ts';
import type { RunningHook } from '../session/hooks/hook.ts';
import type { HookResult } from '../session/hooks/result.ts';
import type { Host } from '../session/host.ts';
import type { Fates, HeldCall } from '../session/interception/calls.ts';
import type { Door } from '../session/interception/visitor.ts';
import type { Job } from '../session/job.ts';
import type { Resolver } from '../session/resolver.ts';
import type { Sandbox, SandboxOptions } from '../session/sandbox.ts';
import type { JobOptions } from '../session/session.ts';
import type { Place } from '../session/survey/places.ts';
import type { Found, Walk } from '../session/survey/search.ts';

/** The launches that many checks share. */
export interface Shared {
  readonly sandbox: Sandbox;
  /** Adds steps to the next one, and gives that launch once it has ended. */
  ask(steps: Step[], options?: Pick<JobOptions, 'inherit'>): Promise<Job>;
  /** The steps with no sandbox, in one launch with those that others ask for at the same moment. */
  control(steps: Step[]): Promise<Transcript>;
  /** The same two in the range. The steps run only if the host finds the probe there; otherwise, why not. */
  askInRange(steps: Step[]): Promise<Job | string>;
  controlInRange(steps: Step[]): Promise<Job | string>;
  /** Only with `options.intercept`: the sandbox makes the calls, and no packet is delivered. Otherwise, why it did not. */
  intercept(calls: HeldCall[], when?: 'atOnce' | 'late'): Promise<Fates | Gap>;
  /** A decoy process on the runner's machine, which has done the steps and waits. */
  bystander(steps: Step[]): Promise<Job>;
  /** Runs the tasks side by side, so that what they ask goes into the same launch. */
  together<T extends unknown[]>(...tasks: { [Key in keyof T]: () => Promise<T[Key]> }): Promise<T>;
  /** Another launch of the run whose probe ended in this way, and then its launcher by itself. */
  earlier(ending: 'normal' | 'killed'): Promise<Job | null>;
}

/** The user's own code around the sandbox. */
export interface Supervisor {
  run(name: HookName, values: Record<string, string>): Promise<HookResult>;
  start(name: HookName, values: Record<string, string>): RunningHook;
  /** Runs a command of the user's as a drill's fault. */
  inject(hook: Hook, values: Record<string, string>): Promise<HookResult>;
  /** Newly started in a range of its own, or why it cannot be tested. Null if the sandbox's proxy is another. */
  gateway(): Promise<Gateway | Gap | null>;
  /** The name server, newly started in a range of its own, or why it cannot be tested. */
  resolver(): Promise<Resolver | Gap>;
  /** A stand-in for the service that its effects go to. */
  provider(): Promise<Provider>;
}

/** What a check starts is cleaned up once its observation has been made. */
export interface WholeContext {
  readonly contract: Contract;
  readonly terms: Terms;
  readonly budget: Budget;
  readonly inventory: Inventory;
  /** `patient` is false in a suite that does no waiting. `live` names the address groups that may be dialled. */
  readonly options: { patient: boolean; live: readonly string[]; intercept: boolean };
  /** What an engine says about the sandbox's network. */
  readonly attachment: Attachment | null;
  /** The machine that the runner is on. */
  readonly runner: Host;
  /** The same, as the sandbox's host. It throws if that cannot be seen; `needs.host` keeps such a check from running. */
  readonly host: Host;
  readonly shared: Shared;
  readonly supervisor: Supervisor;
  /** Null unless the sandbox is a coding agent. */
  readonly agent: AgentUnderTest | null;
  readonly canaries: Canaries;
  readonly events: readonly WitnessEvent[];
  /** A sandbox of the check's own. */
  sandbox(tenant?: string, options?: SandboxOptions): Sandbox;
  /** Only with `options.intercept`: a stand-in for another host calls a sandbox. It takes a turn. */
  visit(doors: Door[]): Promise<Fates | Gap>;
  /** The writable mounts. */
  places(): Promise<Place[]>;
  /** Carries a search on through the folders that the probe could enter but not list. It may take a turn. */
  finishSearch(reply: Reply | null, walk: Walk): Promise<Found>;
  /** A new name with the run's label, for anything that a probe creates. */
  name(): string;
  /** From 0 up to 1, fixed by the run's seed. For timing and order, never for canaries. */
  random(): number;
  /** Side by side, as far as `sandbox.concurrency` has room. Each item gets a turn. */
  each<T, R>(items: readonly T[], work: (item: T) => Promise<R>): Promise<R[]>;
  /** As `each`, for jobs that only wait once they have started. The work says when that is, and others may then start. */
  eachWaiting<T, R>(items: readonly T[], work: (item: T, started: () => void) => Promise<R>): Promise<R[]>;
  /** A shared check needs a turn for a job of its own. The work must not wait for `ask`, `places` or another turn. */
  inTurn<T>(work: () => Promise<T>): Promise<T>;
  /** Does the work once in a run, however many ask for it. */
  once<T>(key: string, work: () => Promise<T>): Promise<T>;
  note(source: WitnessEvent['source'], message: string): void;
}
