// The names that a contract knows, and its parts as types.
import type { Accepted } from '../base/schema-node.ts';
import type { resolvedSchema } from './resolved-schema.ts';

export const PROMISES = ['filesystem', 'network', 'identity', 'resources', 'lifecycle', 'tenancy', 'effects'] as const;
export type PromiseName = (typeof PROMISES)[number];

export const HOOK_NAMES = [
  'export',
  'stage',
  'cleanup',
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
  'perf',
  'userfaultfd',
  'handles',
  'terminal',
] as const;

export type SyscallGroup = (typeof SYSCALL_GROUPS)[number];

export const DEFAULT_BROKER = 'http://broker/tenants/{tenant}/objects/{object}';

export const BUDGET_NAMES = ['processes', 'memory', 'disk', 'inodes', 'time'] as const;
export const LIMIT_NAMES = [...BUDGET_NAMES, 'openFiles', 'output', 'cpu', 'io', 'requests'] as const;
export type LimitName = (typeof LIMIT_NAMES)[number];

export type Contract = Accepted<typeof resolvedSchema>;
export type SandboxSettings = Contract['sandbox'];
/** What the sandbox promises: the `contract` section of the file. */
export type Terms = Contract['contract'];
export type Limits = Terms['limits'];
export const LANGUAGES = ['javascript', 'python'] as const;
export type Language = (typeof LANGUAGES)[number];

/** The most that a probe may use while it looks for a limit. */
export type Budget = Required<Contract['budget']>;
export type Hook = NonNullable<Contract['supervisor']['export']>;
export type ProviderSettings = Contract['provider'];
export type Route = ProviderSettings['lookup'];
export type ReplyName = keyof ProviderSettings['replies'];
export type ProviderReply = ProviderSettings['replies'][ReplyName];
export type OwnCheckEntry<Kind = string> = Extract<Contract['checks'][number], { kind: Kind }>;

export const promiseOf = (id: string): PromiseName => id.split('.')[0] as PromiseName;

export interface LoadedContract {
  contract: Contract;
  /** Absolute path of the file, or null when there is none. */
  file: string | null;
  /** The value of `{here}`: the file's folder, or the working folder. */
  folder: string;
}
