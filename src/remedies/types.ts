// A remedy is data: the advice prints it, and `harden` applies it.
import type { Settings } from '../base/json.ts';
import type { SUPERVISOR_FILE } from '../base/names.ts';
import type { Limits, Terms } from '../contract/types.ts';
import type { Finding } from '../report/types.ts';
import type { Mount } from '../session/inventory/types.ts';

export const SIZE_NAMES = ['processes', 'memory', 'disk', 'inodes', 'output', 'time'] as const;

/** The limits that a change sets where neither the contract nor the sandbox has a lower one. */
export type Sizes = Record<(typeof SIZE_NAMES)[number], number>;

export const PROFILE_FILE = 'seccomp.json';
export const FILTER_FILE = 'seccomp.bpf';
export type FileName = typeof SUPERVISOR_FILE | typeof PROFILE_FILE | typeof FILTER_FILE;

/** The sandbox in hand. */
export interface Situation {
  runtime: string;
  command: string[];
  accepted: Settings;
  terms: Pick<Terms, 'limits' | 'capabilities' | 'syscalls' | 'writable' | 'scratch'>;
  /** The contract allows it a service, a port or a peer. */
  needsNetwork: boolean;
  hasNetwork: boolean;
  isRoot: boolean;
  mounts: Pick<Mount, MountFacts>[];
  /** What its configuration sets. */
  limits: Limits;
  sizes: Sizes;
  /** The owners of the host's folders that the jobs use. */
  owners: [uid: number, gid: number][];
  /** There is no job to show what the work needs, so a change brings what ordinary programs do. */
  untried: boolean;
}

type MountFacts =
  'point' | 'origin' | 'owner' | 'sources' | 'declared' | 'readOnly' | 'writable' | 'kind' | 'size' | 'inodes';

/** A host path that takes the place of whatever shows at a point. */
export interface Swap {
  point: string;
  path: string;
  readOnly: boolean;
  isFolder: boolean;
}

export interface Change<Edit = unknown> {
  /** The same whatever the sizes, and whichever check asks for it. */
  name: string;
  /** As the user would type them. */
  removes?: string[];
  adds?: string[];
  /** What goes in front of the command. */
  front?: string;
  edit: Edit;
  /** Host paths that it mounts, in whichever notation the line has. */
  binds?: Swap[];
  /** The files that it names, each below HERE. */
  files?: FileName[];
  limits?: Limits;
  /** The names of changes that it makes needless. */
  covers?: string[];
  /** The point of the mount that it takes away, or makes read-only. */
  unmounts?: string | undefined;
  closes?: string | undefined;
  /** The user as whom the launcher itself then runs, and makes its mount points. */
  launchesAs?: number;
  /** Lesser changes, for when a job cannot do with this one. */
  otherwise?: Change<Edit>[];
}

/** Stands for the folder that holds a change's files. */
export const HERE = '{harden}/';

/** None if nothing that it knows applies to this sandbox. */
export type Remedy<Edit> = (situation: Situation, findings: Finding[]) => Change<Edit>[];

export interface Remedies<Edit = unknown> {
  byCheck: Record<string, Remedy<Edit> | undefined>;
  /** What may let a job work again once the rest is closed, in groups that are tried together. */
  aids?(situation: Situation, wrote: string[]): Change<Edit>[][];
}
