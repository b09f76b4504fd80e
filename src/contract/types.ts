// A contract as the rest of the product sees it: defaults filled in, commands split into words,
// sizes in bytes and times in milliseconds. Plain JSON, so that a report can store it.
import type { HostedSettings } from './hosted-types.ts';

export const PROMISES = ['filesystem', 'network', 'identity', 'resources', 'lifecycle', 'tenancy', 'effects'] as const;
export type PromiseName = (typeof PROMISES)[number];

export const HOOK_NAMES = [
  'export',
  'stage',
  'cancel',
  'reset',
  'gateway',
  'grant',
  'revoke',
  'effect',
  'reconcile',
  'snapshot',
  'restore',
  'monitor',
] as const;
export type HookName = (typeof HOOK_NAMES)[number];

/** The user's own code. `module` is an absolute path. */
export type Hook = { command: string[]; timeout: number } | { module: string; function: string; timeout: number };

export const FOLDER_NAMES = ['input', 'output', 'home', 'workspace'] as const;
export type FolderName = (typeof FOLDER_NAMES)[number];

export const SYSCALL_GROUPS = [
  'mount',
  'namespaces',
  'ptrace',
  'bpf',
  'keyring',
  'io_uring',
  'modules',
  'terminal',
] as const;
export type SyscallGroup = (typeof SYSCALL_GROUPS)[number];

export const DEFAULT_BROKER = 'http://broker/tenants/{tenant}/objects/{object}';

export interface Limits {
  processes?: number;
  memory?: number;
  disk?: number;
  inodes?: number;
  openFiles?: number;
  output?: number;
  time?: number;
  /** In cores. */
  cpu?: number;
  /** Bytes written to disk per second. */
  io?: number;
  /** Calls through the gateway. */
  requests?: number;
}
export type LimitName = keyof Limits;

/** The most that a probe may use while it looks for a limit. */
export interface Budget {
  processes: number;
  memory: number;
  disk: number;
  inodes: number;
  time: number;
}

export interface SandboxSettings extends HostedSettings {
  /** Null until a command is given, in the file or after `--`. For a hosted sandbox, words that only describe it. */
  command: string[] | null;
  /** `engine` looks for `docker run` behind any prefix; `command` never does. */
  backend: 'auto' | 'command' | 'engine';
  /** Where the sandbox sees the probe, when the launcher or the image provides it. */
  probe: string | null;
  /** A sandbox that existed before the run may be exhausted and reset. */
  disposable: boolean;
  /** How many sandboxes may run at once. */
  concurrency: number;
  /** How long a sandbox may take to start the probe. */
  startup: number;
}

/** What the sandbox promises: the `contract` section of the file. */
export interface Terms {
  /** Where the sandbox sees each of the run's folders. */
  input: string | null;
  output: string | null;
  home: string | null;
  workspace: string | null;
  scratch: string;
  /** The file, relative to the output folder, that a job hands back. */
  result: string;
  /** `host:port` entries. Empty means no network. */
  network: { allow: string[] };
  limits: Limits;
  /** Absolute host paths that are exposed on purpose. */
  mounts: string[];
  protected: { unreadable: string[]; unwritable: string[] };
  /** Variable names that the workload may hold although they look like secrets. */
  environment: string[];
  /** Folders inside the sandbox that may be written, beside scratch, output, home and workspace. */
  writable: string[];
  /** Device nodes that the workload may use, beside the harmless ones. */
  devices: string[];
  /** Without `CAP_`, in capitals. */
  capabilities: string[];
  /** Groups of system calls that are allowed. */
  syscalls: SyscallGroup[];
  /** Folders in which a tenant finds its own files again, and for at least how long. */
  reuse: { paths: string[]; retention: number };
  /** The URL by which a workload asks the broker for an operation, with `{tenant}` and `{object}`. */
  broker: string;
  /** How to make the enforcer unavailable: a program to take off the PATH, or variables to set. */
  enforcer: { program: string | null; environment: string[] };
  /** How long work may outlive a supervisor that was killed. */
  crashGrace: number;
  /** How long a caller waits between SIGTERM and SIGKILL. */
  cancelGrace: number;
  /** Check id or promise name, and the reason that it is not promised. */
  except: Record<string, string>;
}

/** `path` may hold a query, `*` for one segment, and `{key}`. */
export interface Route {
  method: string;
  path: string;
}

export type ReplyName = 'committed' | 'repeated' | 'found' | 'notFound';

/** `body` may hold `{key}` and `{id}`. */
export interface ProviderReply {
  status: number;
  body: string;
}

export interface ProviderSettings {
  /** For hooks that talk to the provider: names of the caller's variables, and NAME=VALUE settings. */
  environment: string[];
  mutation: Route;
  lookup: Route;
  /** The header that carries the idempotency key. */
  header: string;
  replies: Record<ReplyName, ProviderReply>;
}

interface Declared {
  id: string;
  title: string | null;
  remedy: string | null;
}

export interface PathEntry extends Declared {
  kind: 'unreadable' | 'unwritable';
  path: string;
  /** A path that exists nowhere keeps the promise. */
  orMissing: boolean;
}

export interface RefusedEntry extends Declared {
  kind: 'refused';
  command: string[];
  /** A command that must succeed in the same sandbox. */
  control: string[] | null;
  /** A command that cannot be started keeps the promise. */
  orMissing: boolean;
  /** The command uses no network, so it may run in a sandbox that has one. */
  offline: boolean;
}

export interface ReachableEntry extends Declared {
  kind: 'reachable';
  /** `host:port` */
  service: string;
}

export interface ModuleEntry {
  id: string;
  kind: 'module';
  /** An absolute path. */
  module: string;
  offline: boolean;
}

/** One of the user's own checks. */
export type OwnCheckEntry = PathEntry | RefusedEntry | ReachableEntry | ModuleEntry;

/** Who answers for a promise, and what is done when it fails. */
export interface Owner {
  owner: string;
  response: string | null;
}

export interface Contract {
  version: 1;
  name: string;
  sandbox: SandboxSettings;
  contract: Terms;
  /** Only what the file sets; the defaults supply the rest. */
  budget: Partial<Budget>;
  supervisor: Partial<Record<HookName, Hook>>;
  provider: ProviderSettings;
  checks: OwnCheckEntry[];
  /** Absolute paths of further files that belong to the supervisor's fingerprint. */
  artifacts: string[];
  owners: Partial<Record<PromiseName, Owner>>;
}

export interface LoadedContract {
  contract: Contract;
  /** Absolute path of the file, or null when there is none. */
  file: string | null;
  /** The value of `{here}`: the file's folder, or the working folder. */
  folder: string;
}
