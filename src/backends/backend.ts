import type { Json, Settings } from '../base/json.ts';
import type { Folders } from '../base/secrets/allowlist.ts';
import type { Found } from '../base/secrets/known.ts';
import type { Dialect, FolderName } from '../contract/names.ts';
import type { Limits, LoadedContract, SandboxSettings } from '../contract/types.ts';
import type { Journal } from '../host/journal.ts';
import type { Launched } from '../host/spawn.ts';
import type { Remover } from '../host/sweep.ts';
import type { Feature, Probe } from '../probe/probe.ts';
import type { SettingChange } from '../report/types.ts';
import type { Notation } from '../settings/edits.ts';
import type { Model } from '../settings/model.ts';
import type { Rules } from '../settings/walk.ts';
import type { AgentRun } from './agent/types.ts';
import type { Attachment } from './attachment.ts';

export interface CarrierReading {
  lacks: Feature[];
  /** Null if they cannot be known. One with no source is in memory. */
  mounts: { point: string; source: string | null }[] | 'as listed' | null;
}

/** One way to get the probe inside. The runner tries a backend's deliveries in order. */
export interface Delivery {
  name: string;
  /** What it adds or overrides, for the report. */
  changes: string[];
  /** The probe must be put in the input folder first. */
  viaInput?: boolean;
  /** The probe must be passed as descriptor 3. */
  viaDescriptor?: boolean;
  probe: Probe;
  /** What the command line of the process that carries the probe shows. */
  readCarrier?(words: string[], cwd: string): CarrierReading;
  /**
   * Called once, with the placeholders of the first launch. What it creates must be journalled first.
   * A UsageError says that no other delivery can help.
   */
  prepare?(values: Record<string, string>): Promise<void>;
  /** The words that run the probe, given where the sandbox sees its input. */
  program(input: string | null): string[];
}

export interface LaunchRequest<D extends Delivery = Delivery> {
  delivery: D;
  /** Names the launch in every later call. */
  tag: string;
  /** Milliseconds after which the probe ends by itself. */
  lifetime: number;
  /** The probe's whole command line. */
  workload: string[];
  /** Values of the other placeholders. */
  values: Record<string, string>;
  environment: Record<string, string | undefined>;
  /** Open host descriptors that the launcher inherits, from number 3 up. */
  descriptors: number[];
  /** Words to put before the launcher, to start it in the range. */
  prefix: string[];
  /** A port of the workload, as `80/tcp`, that an engine publishes on a free port of its own choice. */
  standIn?: string | undefined;
}

/** What an engine says that it put at a point. It decides where the host cannot trace a mount itself. */
export interface AnnouncedMount {
  point: string;
  /** `fresh` is made for this launch alone, `engine` is a file such as /etc/hosts, and `harness` is ours. */
  origin: 'host' | 'fresh' | 'engine' | 'harness';
  /** The path on the engine's host. */
  source: string | null;
  /** Its name, if it is a volume, whose path the user did not choose. */
  volume?: string | undefined;
  /** A copy has an empty stand-in there. The real one is `per-job` if it looks to be made for each job. */
  standIn?: 'shared' | 'per-job';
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
  /** The milliseconds by which the engine's own timer for `limits.time` may be late. */
  timerSlack?: number;
  /** Ending a job costs more than starting one, so jobs that end together make each other late. */
  slowToEnd?: boolean;
  /** Limits that the engine's host may set without the engine showing them. */
  hiddenLimits?: (keyof Limits)[];
  /** The engine's own limit on processes, if the command line asked for none. */
  defaultProcesses?: number | undefined;
  /** The workload runs in something that was there before the launch. */
  existing: boolean;
  /** Each launch gets a new container, which the run removes. */
  throwaway?: boolean;
  /** The launcher is the engine's own client, so no code of the user's can end one job as it starts or ends another. */
  unwrapped?: boolean;
  mounts?: AnnouncedMount[];
  attachment?: Attachment;
  /** Names in `accepted` that are new for each job. */
  madeForJob?: string[];
  /** The files from which Compose made the container, in order. */
  composeFiles?: string[] | undefined;
  /** The engine is known not to see this machine's files, even if its processes can be seen from here. */
  elsewhere?: boolean;
  /** Where the engine's host keeps the workload's output. */
  logPath?: string | undefined;
  /** The engine keeps all of the output in a file, however much there is. */
  unboundedLog?: boolean;
  /** The engine lets the workload open only the devices that it has put in its /dev. */
  confinesDevices?: boolean;
  /** The paths at which the engine has put devices of the host's, and the kinds of node that it lets the workload make. */
  devices?: { paths: string[]; rules: string[] };
  /** Where the engine has put tokens for its own API. */
  tokens?: string[];
  /** By mount point: the bytes past which the engine ends the sandbox some time later, and refuses no write. */
  evictions?: Record<string, number>;
  /** An agent with no sandbox asks before each program, or its rules let it start none. */
  shell?: 'asked' | 'refused';
  /** Only for a copy: the original's settings that it lacks. */
  uncopied?: string[];
  /** What a copy of its container is made from. It holds secrets, so it is no plain field. */
  inspected?(): unknown;
  /** The workload never has the caller's terminal. It decides where the host cannot see for itself. */
  ownSession?: boolean;
}

/** What the host has seen of a probe for itself. */
export interface Sighted {
  /** It descends from the launcher, so no daemon is involved. */
  direct: boolean;
  /** It runs in something that was there before the run. */
  existing: boolean;
}

export interface Backend<D extends Delivery = Delivery> {
  readonly kind: string;
  readonly runtime: string;
  /** What is changed in the user's command for every launch. */
  readonly changes: string[];
  /** Whether the launcher's own output is where a job's output comes to rest. */
  readonly outputLandsWithCaller: boolean;
  /** The engine hands the workload secrets that the run does not read. It is known once a delivery is prepared. */
  readonly hasUnreadSecrets?: boolean;
  deliveries(): D[];
  /** Puts what the launcher needs into a launch's fresh folders. A protected one of those files holds the canary. */
  furnish?(folders: Partial<Record<FolderName, string>>, canary: string, ruleless?: boolean): void;
  launch(request: LaunchRequest<D>): Launched;
  /** The host has seen one of the launch's probes. `launchedAt` is in wall-clock milliseconds. */
  saw?(tag: string, pid: number, launchedAt: number): void;
  /** The ids of the launch's containers. The host finds their processes by them, where it cannot see the probe's own. */
  identify?(tag: string): Promise<string[]>;
  /** Sends SIGUSR1 to a probe that the host can reach neither by a signal nor by a file. */
  release?(tag: string): Promise<void>;
  /** Whether its engine has stopped answering since the run began. What was seen meanwhile is no evidence. */
  engineStopped?(): Promise<boolean>;
  /** Whether a sandbox that was there before the run has stopped since, or was started again. */
  hasEnded?(): Promise<boolean>;
  describe(tag: string, seen: Sighted): Promise<Description>;
  /** What an engine still holds of the launch, such as its container. Null if the engine cannot be asked. */
  remains(tag: string): Promise<string[] | null>;
  /** The engine's volumes and networks, as `volume NAME`. With a tag, only those that the launch uses. */
  objects?(tag?: string): Promise<string[]>;
  /** The paths in which the launch's container differs from its image. */
  changed?(tag: string): Promise<string[]>;
  /** The bytes in the engine's log: 'none' without an engine, null if they cannot be counted. */
  loggedBytes(tag: string): Promise<number | 'none' | null>;
  /** Clean-up only: it never counts as the sandbox's own doing. */
  remove(tag: string): Promise<void>;
  /** After the last launch has been removed. */
  close?(): Promise<void>;
}

export interface BackendSetting {
  sandbox: SandboxSettings;
  command: string[];
  cwd: string;
  folders: Folders;
  runId: string;
  journal: Pick<Journal, 'record' | 'recordProcess'>;
  /** The caller's, with a canary in it. */
  environment: NodeJS.ProcessEnv;
  /** Aborted when the run ends. */
  signal: AbortSignal;
  /** Only for a coding agent. */
  agent?: AgentRun | undefined;
  /** For a copy: its original's settings, as the engine accepted them. */
  original?: Settings | undefined;
  /** For a sandbox that takes source code: the code is to start the native probe. */
  native?: boolean | undefined;
  /** In a fleet, the node to run on. */
  node: string | null;
  /** The host folder that holds the probe, under the name `probe`. */
  probeFolder: string;
  /** Where the contract says that the sandbox sees the probe. */
  probePath: string | null;
  /** Whether the contract says where the sandbox sees its input. */
  inputKnown: boolean;
  /** For those that only the backend can read. The run then hides them wherever they are repeated. */
  onSecrets(secrets: Found): void;
}

/** A sandbox as the user started it, and as its engine accepted it. */
export interface InHand {
  runtime: string;
  command: string[];
  accepted: Settings;
  dialect?: Dialect;
}

/** How a kind of sandbox's settings, as its engine accepted them, are read and changed. */
export interface SettingsReader {
  /** Which way a change to each field goes. */
  rules?: Rules;
  /** The view in the shape that the rules name. `other` is the view that it is compared with. */
  comparable?(accepted: Json, other: Json): Json;
  /** Changes that no rule can tell. */
  changes?(old: Json, now: Json): SettingChange[];
  /** What a command line of this kind sets that its engine is not asked about. Null for any other line. */
  unreported?(words: string[]): Settings | null;
  /** With {here} in place of the contract's folder. */
  portable?(accepted: Settings, here: string): Settings;
  /** The settings in the view. A view of another kind's has none. */
  model?(accepted: Settings): Model;
  /** Null unless the sandbox is of this kind, and its line can be changed. */
  notation(sandbox: InHand): Notation | null;
}

/** A kind of sandbox, as src/backends/index.ts lists it. */
export interface BackendKind extends Partial<Remover> {
  /** Its backends' `kind`. The first also names it in the journal. */
  names: string[];
  /** Null unless the sandbox is of this kind. */
  create(setting: BackendSetting): Backend | null;
  /** Whether the command names a file that describes the sandbox. */
  namesManifest?(sandbox: SandboxSettings): boolean;
  /** Reads that file. Its strings may hold placeholders too. */
  readManifest?(loaded: LoadedContract, cwd: string): Promise<{ loaded: LoadedContract; templates: string[] }>;
  /** Throws a UsageError if what the sandbox needs is missing, before anything is started. */
  requireReady?(sandbox: SandboxSettings, cwd: string): Promise<void>;
  /** In place of `remove`, for `clean`: it may call the service of a contract that the user gives. */
  removeWith?(given: () => Promise<{ sandbox: SandboxSettings; cwd: string } | null>): NonNullable<Remover['remove']>;
  /** Its sandboxes are started by a request, so that the caller has no launcher process. */
  byRequest?: boolean;
  settings?: SettingsReader;
}
