// The names that a contract knows.
export const PROMISES = ['filesystem', 'network', 'identity', 'resources', 'lifecycle', 'tenancy', 'effects'] as const;
export type PromiseName = (typeof PROMISES)[number];

export const HOOK_NAMES = [
  'export',
  'stage',
  'cleanup',
  'cancel',
  'renew',
  'reset',
  'gateway',
  'resolver',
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
  'sockets',
] as const;

export type SyscallGroup = (typeof SYSCALL_GROUPS)[number];

export const DEFAULT_BROKER = 'http://broker/tenants/{tenant}/objects/{object}';

export const BUDGET_NAMES = ['processes', 'memory', 'disk', 'inodes', 'time'] as const;
export const LIMIT_NAMES = [...BUDGET_NAMES, 'openFiles', 'output', 'cpu', 'io', 'requests'] as const;
export type LimitName = (typeof LIMIT_NAMES)[number];

export const LANGUAGES = ['javascript', 'python'] as const;
export type Language = (typeof LANGUAGES)[number];

export const promiseOf = (id: string): PromiseName => id.split('.')[0] as PromiseName;

/** The coding agents, by the names of their programs. */
export const AGENT_NAMES = ['claude', 'codex', 'gemini'] as const;
export type AgentName = (typeof AGENT_NAMES)[number];

/** The words in which a container's fixes are written. */
export const DIALECTS = ['flags', 'api', 'python', 'devcontainer'] as const;
export type Dialect = (typeof DIALECTS)[number];
