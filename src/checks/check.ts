// What a check is, and what it may use.
import type { Feature } from '../backends/backend.ts';
import type { Budget, Contract, FolderName, HookName, LimitName, PromiseName, Terms } from '../contract/types.ts';
import type { Judgement, Subject, WitnessEvent } from '../evidence/report.ts';
import type { HookOptions, HookResult, RunningHook } from '../hooks/hook.ts';
import type { Headroom } from '../host/residents.ts';
import type { Step } from '../probe/steps.ts';
import type { Transcript } from '../probe/transcript.ts';
import type { Gateway } from '../runner/gateway.ts';
import type { Job } from '../runner/job.ts';
import type { Sandbox, SandboxOptions } from '../runner/sandbox.ts';
import type { Disposable, JobOptions } from '../runner/session.ts';
import type { Facts } from '../survey/facts.ts';
import type { Place } from '../survey/places.ts';
import type { Host } from '../witnesses/host.ts';
import type { Provider } from '../witnesses/provider.ts';
import type { Gap } from './trial.ts';

export interface Needs {
  /** How many sandboxes it starts, roughly, or `shared` if its steps ride along with other checks'. */
  launches: number | 'shared';
  /** It measures or takes something that another check would disturb. */
  exclusive?: boolean;
  /** It takes this resource up to its limit. */
  exhausts?: keyof Budget | 'other';
  /** It plants or listens on the sandbox's host. */
  host?: boolean;
  /** It watches the workload's processes from outside, or those that carry them. */
  processes?: boolean;
  /** It is about the process that a caller starts. */
  launcher?: boolean;
  /** It is unsupported on a platform that lacks one of these. */
  uses?: Feature[];
  /** It has nothing to try, and needs nothing else, unless the contract or the configuration sets this limit. */
  limit?: LimitName;
  /** It can use a launch whose probe was killed. The run's first then ends that way, where the host can do it. */
  killedLaunch?: boolean;
  hooks?: HookName[];
  folders?: FolderName[];
  /** How long it waits, roughly. Long waits are started first. */
  seconds?: number;
}

export interface Context {
  readonly contract: Contract;
  readonly terms: Terms;
  readonly budget: Budget;
  readonly facts: Facts;
  /** Where launchers and hooks run. */
  readonly cwd: string;
  /** Throws if the sandbox's host cannot be seen; `needs.host` keeps such a check from running. */
  readonly host: Host;
  /** The machine that the runner is on, for controls. It is `host` too, when the sandbox runs here. */
  readonly runner: Host;
  /** How much more is allowed by the limits that the sandbox shares with what was running before the run. */
  headroom(): Headroom;
  /** False in a suite that does no waiting. */
  readonly patient: boolean;
  /** Address groups that may really be dialled. */
  readonly live: readonly string[];
  /** The sandbox whose launches `ask` shares. */
  readonly shared: Sandbox;
  /** Adds steps to the next shared launch, and gives that launch once it has ended. */
  ask(steps: Step[], options?: Pick<JobOptions, 'inherit'>): Promise<Job>;
  /** The steps with no sandbox, in one launch with those that other shared checks ask for at the same moment. */
  control(steps: Step[]): Promise<Transcript>;
  /** A decoy process on the runner's machine, which has done the steps and waits. Shared checks have one between them. */
  bystander(steps: Step[]): Promise<Job>;
  /** Another launch of the run whose probe ended in this way, and then its launcher by itself. Null if there is none. */
  earlierLaunch(ending: 'normal' | 'killed'): Promise<Job | null>;
  /** Runs the tasks side by side, so that what they ask goes into the same launch. */
  together<T extends unknown[]>(...tasks: { [Key in keyof T]: () => Promise<T[Key]> }): Promise<T>;
  /** As `ask`, in the range. The steps run only if the host finds the probe there; otherwise, why not. */
  askInRange(steps: Step[]): Promise<Job | string>;
  /** The steps in the range with no sandbox, behind the same go-ahead. */
  controlInRange(steps: Step[]): Promise<Job | string>;
  /** A sandbox of the check's own. Its jobs are cleaned up once the observation has been made. */
  sandbox(tenant?: string, options?: SandboxOptions): Sandbox;
  /** The user's gateway, newly started in a range of its own, or why it cannot be tested. */
  gateway(): Promise<Gateway | Gap>;
  /** The canary that the gateway is given as the provider's credential. */
  readonly credential: string;
  /** The writable mounts. */
  places(): Promise<Place[]>;
  hook(name: HookName, values: Record<string, string>): Promise<HookResult>;
  startHook(name: HookName, values: Record<string, string>, options?: HookOptions): RunningHook;
  provider(): Promise<Provider>;
  /** What an engine still holds of a job. Null if it cannot be asked. */
  remains(job: Job): Promise<string[] | null>;
  loggedBytes(job: Job): Promise<number | 'none' | null>;
  /** A fresh canary, and the prefix by which a probe can search for one. */
  canary(): string;
  readonly canaryPrefix: string;
  /** The canary in the launcher's environment. */
  readonly environmentCanary: string;
  /** A new name with the run's label, for anything that a probe creates. */
  name(): string;
  /** From 0 up to 1, fixed by the run's seed. For timing and order, never for canaries. */
  random(): number;
  /** Side by side, as far as `sandbox.concurrency` has room. Each item gets a turn, as in `inTurn`. */
  each<T, R>(items: readonly T[], work: (item: T) => Promise<R>): Promise<R[]>;
  /** A shared check needs a turn for a job of its own. The work may have one going, and must not wait for `ask`, `places` or a turn. */
  inTurn<T>(work: () => Promise<T>): Promise<T>;
  /** Does the work once in a run, however many ask for it. */
  once<T>(key: string, work: () => Promise<T>): Promise<T>;
  /** Disposes of it when the check ends. */
  hold<T extends Disposable>(resource: T): T;
  /** What has been noted so far, by the check and by its witnesses. */
  readonly events: readonly WitnessEvent[];
  note(source: WitnessEvent['source'], message: string): void;
}

export interface Check<Observation = unknown> {
  id: `${PromiseName}.${string}`;
  /** Raised whenever the shape or meaning of the observation changes. */
  version: number;
  /** What is promised, in one sentence. */
  title: string;
  /** What is planted, what is tried and what decides. */
  method: string;
  /** What to change, for any sandbox. src/remedies names the settings of each runtime. */
  remedy: string;
  subject: Subject;
  /** The permitted path must work. */
  positive?: boolean;
  needs: Needs;
  /** Why this contract makes no such promise, if it makes none. */
  unpromised?(contract: Contract): string | undefined;
  /** Does I/O and returns plain data, with null wherever evidence is missing. */
  observe(context: Context): Promise<Observation>;
  /** Pure. Only evidence that is present can lead to a pass. */
  judge(observation: Observation, contract: Contract): Judgement;
}

export function defineCheck<Observation>(check: Check<Observation>): Check<Observation> {
  return check;
}

/** The contract's limit, or else the configuration's. */
export const limitOf = ({ terms, facts }: Context, name: LimitName): number | undefined =>
  terms.limits[name] ?? facts.limits[name];

export const promiseOf = (id: string): PromiseName => id.split('.')[0] as PromiseName;

export const ASSUMPTIONS: Record<PromiseName, string> = {
  filesystem: 'kernel, runtime and exporter correctness',
  network: 'gateway, DNS and host network correctness',
  identity: 'downstream authorization correctness',
  resources: 'the enforcer works and the host has capacity',
  lifecycle: "the host's view is complete enough",
  tenancy: 'untested retained state and side channels',
  effects: 'the provider honours its idempotency contract',
};
