// The changes that can be made to a sandbox's settings. Each kind of sandbox writes those that it has in its own way.
import type { SUPERVISOR_FILE } from '../base/names.ts';
import type { Model } from './model.ts';

/** A private folder in memory. */
export interface Scratch {
  point: string;
  size: number;
  inodes: number;
}

/** Sizes are in bytes. */
export interface Edits {
  user: { uid: number; gid: number };
  /** Unless the sandbox's own line sets one. */
  home: string;
  workingFolder: string;
  /** The name of a variable to take away, or to empty if it comes from elsewhere. */
  withoutVariable: string;
  inheritsVariables: false;
  inheritsDescriptors: false;

  /** Each takes the point of a mount. */
  withoutMount: string;
  readOnlyMount: string;
  newScratch: Scratch;
  /** For a folder that the sandbox has already. */
  boundScratch: Scratch & { isInMemory: boolean };
  readOnlyRoot: true;
  readOnlyDev: true;
  /** The files that an engine mounts writable for its own use. */
  closedEngineFiles: true;
  withoutDevice: string;
  maskedKernelFiles: true;
  maskedCgroups: true;

  processes: number;
  /** With no swap. */
  memory: number;
  cpu: number;
  openFiles: number;
  logSize: number;
  /** In milliseconds, by a supervisor that also ends and removes the sandbox. */
  time: number;
  /** In seconds. */
  grace: number;

  noNetwork: true;
  /** For a sandbox that cannot do without one, and has the host's. */
  ownNetwork: true;
  ownPids: true;
  ownProc: true;
  ownIpc: true;

  privileged: false;
  /** Those that it keeps, if it has them. */
  capabilities: string[];
  noNewPrivileges: true;
  callsEngine: false;
  /** The strictest filter that this kind of sandbox can be given. */
  seccomp: true;

  ownSession: true;
  diesWithLauncher: true;
  removedAtEnd: true;
}

export const PROFILE_FILE = 'seccomp.json';
export const FILTER_FILE = 'seccomp.bpf';
export type FileName = typeof SUPERVISOR_FILE | typeof PROFILE_FILE | typeof FILTER_FILE;

/** Stands for the folder that holds an edit's files. */
export const HERE = '{harden}/';

export interface Written<Piece = unknown> {
  /** What `harden` builds the new command from. */
  piece: Piece;
  /** As the user would type them. */
  adds?: string[];
  removes?: string[];
  /** What goes in front of the command. */
  front?: string;
  /** The files that it names, each below HERE. */
  files?: FileName[];
  /** The user as whom the launcher itself then runs, and makes its mount points. */
  launchesAs?: number;
}

/** A writer gives nothing if the sandbox is so already. */
export type Writers<Piece = unknown> = { [Name in keyof Edits]?: (value: Edits[Name]) => Written<Piece>[] };

/** One sandbox's settings, and the way to write a change to them. */
export interface Notation {
  settings: Model;
  writers: Writers;
  /** Puts a hint about its runtime's flags into the words that this sandbox's settings have. */
  rephrase?(hint: string): string;
  /** Its scratch folders can be given a limit on inodes. */
  boundsInodes?: true;
  /** Its limit on processes counts those of a user, and does not bind root. */
  limitsByUser?: true;
}
