// A sandbox's settings, whichever engine accepted them, and which way a change to each is weaker.
import type { Json } from '../base/json.ts';
import { capabilities, grants, guard, type Judge, limit, profile, ranked, reversed, risk } from './directions.ts';
import type { MountSetting } from './mounts.ts';
import { variables } from './variables.ts';

/** `isRoot` is null where the image chooses. */
export type Account = { id: string | null; isRoot: boolean | null };

const REACHES = ['none', 'own', 'shareable', 'joined', 'host'] as const;

/** Whose namespace the workload is in. `name` tells two of one reach apart, such as two networks. */
export type Namespace = { reach: (typeof REACHES)[number]; name: string | null };

/** Null is no limit. Text is a size with its unit, or something that could not be read. */
export type Amount = number | string | null;

/** A profile's name or digest. Null is the runtime's default, and `unset` one that may be no profile at all. */
export type Profile = 'unconfined' | 'unset' | (string & {}) | null;

export interface Model {
  user: Account;
  group: Account;
  /** The names of those that it is given. */
  variables: string[];
  inheritsVariables: boolean;

  /** By their points. Which way a change to one goes depends on the others, so mounts.ts says that. */
  mounts: Record<string, MountSetting>;
  readOnlyRoot: boolean;
  devices: string[];

  processes: Amount;
  memory: Amount;
  swap: Amount;
  /** In cores. */
  cpu: Amount;
  openFiles: Amount;
  /** Both in seconds. The grace is what a job gets between being asked to end and being killed. */
  time: Amount;
  grace: Amount;
  logSize: Amount;
  logFiles: Amount;

  network: Namespace;
  ports: string[];
  pids: Namespace;
  ipc: Namespace;
  users: Namespace;
  hostname: Namespace;
  cgroups: Namespace;

  privileged: boolean;
  capabilitiesAdded: string[];
  capabilitiesDropped: string[];
  noNewPrivileges: boolean;
  /** It is given the means to call its own engine or orchestrator. */
  callsEngine: boolean;
  /** `ownKernel` is null for a runtime that is not known. */
  runtime: { name: string | null; ownKernel: boolean | null };

  seccomp: Profile;
  apparmor: Profile;
  selinux: Profile;

  ownSession: boolean;
  diesWithLauncher: boolean;
  removedAtEnd: boolean;
}

export type Directed = Exclude<keyof Model, 'mounts'>;

const account = ranked((value) => [false, null, true].indexOf((value as Account).isRoot));
const namespace = ranked((value) => REACHES.indexOf((value as Namespace).reach));
const runtime = ranked((value) => {
  const { ownKernel } = value as Model['runtime'];
  return ownKernel === null ? Number.NaN : Number(!ownKernel);
});
const openness = ranked((name) => (name === 'unconfined' ? 2 : Number(name === 'unset')));
const filter: Judge = (old, now) =>
  old === now ? 'neutral' : [old, now].includes('unset') ? openness(old, now) : profile(old, now);

export const WEAKER: Record<Directed, Judge> = {
  user: account,
  group: account,
  variables,
  inheritsVariables: risk,
  readOnlyRoot: guard,
  devices: grants,
  processes: limit,
  memory: limit,
  swap: limit,
  cpu: limit,
  openFiles: limit,
  time: limit,
  grace: limit,
  logSize: limit,
  logFiles: limit,
  network: namespace,
  ports: grants,
  pids: namespace,
  ipc: namespace,
  users: namespace,
  hostname: namespace,
  cgroups: namespace,
  privileged: risk,
  capabilitiesAdded: capabilities,
  capabilitiesDropped: reversed(capabilities),
  noNewPrivileges: guard,
  callsEngine: risk,
  runtime,
  seccomp: filter,
  apparmor: filter,
  selinux: filter,
  ownSession: guard,
  diesWithLauncher: guard,
  removedAtEnd: guard,
};

export const reaching = (reach: Namespace['reach'], name: string | null = null): Namespace => ({ reach, name });

export const isShared = ({ reach }: Namespace): boolean => reach === 'host' || reach === 'joined';

export const amountIn = (value: Json): Amount =>
  typeof value === 'number' || typeof value === 'string' ? value : null;

/** What a kind of sandbox has where it says nothing. */
export const UNSAID: Model = {
  user: { id: null, isRoot: null },
  group: { id: null, isRoot: null },
  variables: [],
  inheritsVariables: false,
  mounts: {},
  readOnlyRoot: false,
  devices: [],
  processes: null,
  memory: null,
  swap: null,
  cpu: null,
  openFiles: null,
  time: null,
  grace: null,
  logSize: null,
  logFiles: null,
  network: reaching('own'),
  ports: [],
  pids: reaching('own'),
  ipc: reaching('own'),
  users: reaching('host'),
  hostname: reaching('own'),
  cgroups: reaching('own'),
  privileged: false,
  capabilitiesAdded: [],
  capabilitiesDropped: [],
  noNewPrivileges: false,
  callsEngine: false,
  runtime: { name: null, ownKernel: false },
  seccomp: null,
  apparmor: null,
  selinux: null,
  ownSession: true,
  diesWithLauncher: false,
  removedAtEnd: false,
};
