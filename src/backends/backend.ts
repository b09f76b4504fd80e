// What the runner needs from a kind of sandbox. Checks never see more than this, through the context.
import type { Readable } from 'node:stream';
import type { Limits } from '../contract/types.ts';
import type { Settings } from '../evidence/report.ts';

/** One way to get the probe inside. The runner tries a backend's deliveries in order. */
export interface Delivery {
  name: string;
  /** What it adds or overrides, for the report. */
  changes: string[];
  /** The probe must be put in the input folder first. */
  viaInput?: boolean;
  /** The probe must be passed as descriptor 3. */
  viaDescriptor?: boolean;
  /** The words that run the probe, given where the sandbox sees its input. */
  program(input: string | null): string[];
}

export interface LaunchRequest<D extends Delivery = Delivery> {
  delivery: D;
  /** The probe's whole command line. */
  workload: string[];
  /** Values of the other placeholders. */
  values: Record<string, string>;
  environment: Record<string, string | undefined>;
  /** Open host descriptors that the launcher inherits, from number 3 up. */
  descriptors: number[];
  /** Words to put before the launcher, to start it in the range. */
  prefix: string[];
}

export interface Exit {
  code: number | null;
  signal: string | null;
  /** Why the launcher could not be started at all. */
  problem: string | null;
}

/** The one process that a caller holds. */
export interface Launched {
  pid: number | null;
  stdout: Readable | null;
  stderr: Readable | null;
  exited: Promise<Exit>;
  signal(signal: NodeJS.Signals): void;
}

/** What the engine says about a running sandbox. */
export interface Description {
  /** Whose settings the remedies should name. */
  runtime: string;
  accepted: Settings;
  image: Settings;
  versions: Settings;
  /** Limits that only the engine or the command line shows. */
  limits: Limits;
  /** The workload runs in something that was there before the launch. */
  existing: boolean;
}

export interface Backend<D extends Delivery = Delivery> {
  readonly kind: string;
  readonly runtime: string;
  /** What is changed in the user's command for every launch. */
  readonly changes: string[];
  /** Whether the launcher's own output is where a job's output comes to rest. */
  readonly outputLandsWithCaller: boolean;
  deliveries(): D[];
  launch(request: LaunchRequest<D>): Launched;
  /** The host has seen one of the launch's probes. `launchedAt` is in wall-clock milliseconds. */
  saw?(tag: string, pid: number, launchedAt: number): void;
  /** `direct` says that the probe was seen to descend from the launcher, so no daemon is involved. */
  describe(tag: string, direct: boolean): Promise<Description>;
  /** What an engine still holds of the launch, such as its container. Null if the engine cannot be asked. */
  remains(tag: string): Promise<string[] | null>;
  /** The bytes in the engine's log: 'none' without an engine, null if they cannot be counted. */
  loggedBytes(tag: string): Promise<number | 'none' | null>;
  /** Clean-up only: it never counts as the sandbox's own doing. */
  remove(tag: string): Promise<void>;
}

export interface BackendSetting {
  command: string[];
  cwd: string;
  runId: string;
  /** The host folder that holds the probe, under the name `probe`. */
  probeFolder: string;
  /** Where the contract says that the sandbox sees the probe. */
  probePath: string | null;
  /** Whether the contract says where the sandbox sees its input. */
  inputKnown: boolean;
  /** Called before an engine may be used, and again once it is known to be, so that `clean` can find it. */
  onEngine(address: EngineAddress, used: boolean, container?: string): void;
}

/** How to reach an engine: its socket, or else the user's own client. */
export type EngineAddress = { socket: string } | { client: string[]; environment: Record<string, string> };
