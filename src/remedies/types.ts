import type { Limits, Terms } from '../contract/types.ts';
import type { Finding } from '../report/types.ts';
import type { Mount } from '../session/inventory/types.ts';
import type { Notation, Written } from '../settings/edits.ts';

export const SIZE_NAMES = ['processes', 'memory', 'disk', 'inodes', 'output', 'time'] as const;

/** The limits that a change sets where neither the contract nor the sandbox has a lower one. */
export type Sizes = Record<(typeof SIZE_NAMES)[number], number>;

/** The sandbox in hand. */
export interface Situation {
  /** Null if no change to it can be written. */
  notation: Notation | null;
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
  | 'point'
  | 'origin'
  | 'owner'
  | 'sources'
  | 'declared'
  | 'readOnly'
  | 'writable'
  | 'kind'
  | 'size'
  | 'inodes'
  | 'standIn';

/** A host path that takes the place of whatever shows at a point. */
export interface Swap {
  point: string;
  path: string;
  readOnly: boolean;
  isFolder: boolean;
}

export interface Change extends Omit<Written, 'piece'> {
  /** The same whatever the sizes, and whichever check asks for it. */
  name: string;
  /** What `harden` builds the new command from. */
  pieces: unknown[];
  /** Host paths that it mounts, in whichever notation the line has. */
  binds?: Swap[];
  limits?: Limits;
  /** The names of changes that it makes needless. */
  covers?: string[];
  /** The point of the mount that it takes away, or makes read-only. */
  unmounts?: string | undefined;
  closes?: string | undefined;
  /** Lesser changes, for when a job cannot do with this one. */
  otherwise?: Change[];
}

/** None if nothing that it knows applies to this sandbox. */
export type Remedy = (situation: Situation, findings: Finding[]) => Change[];
