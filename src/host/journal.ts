// A run's folder, and the journal in it. Everything is written down before it is created, so that
// `clean` can finish after a crash.
import { randomBytes } from 'node:crypto';
import { closeSync, realpathSync, writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { messageOf, UsageError } from '../base/errors.ts';
import type { ObjectKind } from '../probe/steps.ts';
import { createFolder, listenAt, openNewFile } from './files.ts';
import { namespaceOf } from './procfs.ts';
import { removeTree } from './remove-tree.ts';
import { labelForContainers } from './selinux.ts';
import { putSignpost, removeSignpost } from './signpost.ts';

/** A labelled path in a sandbox's mount that outlasts it, and that the host cannot reach. */
export interface Trace {
  path: string;
  point: string;
  /** The folder on the sandbox's host, if it is known and no engine's clean-up reaches it. */
  folder: string | null;
  /** The `{id}` of the job that makes it, and that job's account. */
  job: string;
  uid: number | null;
  gid: number | null;
}

export type Entry =
  /** In wall-clock milliseconds. No folder that is older is the run's. */
  | { kind: 'start'; at: number }
  /** Its last part carries the run's label. */
  | { kind: 'path'; path: string }
  | ({ kind: 'trace' } & Trace)
  /** A path of a sandbox's that is known to be gone, or known to stay. */
  | { kind: 'erased'; path: string }
  | { kind: 'left'; path: string; what: string }
  /** A process that the run started, with its session. */
  | { kind: 'process'; pid: number; start: number; namespace: string | null }
  /** Something that this kind of backend makes, and knows how to remove. */
  | { kind: 'backend'; backend: string; thing: object }
  /** Tables of nftables in that network namespace. After a crash they stay `until` then, in wall-clock milliseconds. */
  | { kind: 'table'; name: string; namespace: string | null; until: number }
  /** Why the tables of `--intercept` may have let a packet leave. */
  | { kind: 'lapse'; why: string }
  | { kind: 'object'; object: ObjectKind; key: number };

/** In an address. Only the run itself has it, and `clean` must do without. */
const PASSWORD = /(:\/\/[^\s/:@"]*):[^\s/"]*@/g;

export const JOURNAL_FILE = 'journal.jsonl';
/** The run listens here while it lives, which shows across PID namespaces and after a reboot. */
export const PULSE_FILE = 'pulse';

export const startOf = (entries: Entry[]): number => entries.find((entry) => entry.kind === 'start')?.at ?? 0;

/** Those whose fate no check has settled. */
export function tracesIn(entries: Entry[]): Trace[] {
  const settled = new Set(
    entries.flatMap((entry) => (entry.kind === 'erased' || entry.kind === 'left' ? entry.path : [])),
  );
  return entries.flatMap((entry) => (entry.kind === 'trace' && !settled.has(entry.path) ? entry : []));
}

export const lapsesIn = (entries: Entry[]): string[] => [
  ...new Set(entries.flatMap((entry) => (entry.kind === 'lapse' ? entry.why : []))),
];

export const labelOf = (runId: string): string => `sandproof-${runId}`;

/** The folder holds Unix sockets, whose paths are short, and is named in comma-separated options. */
export function runsFolder(): string {
  try {
    const folder = realpathSync(tmpdir());
    return folder.length <= 48 && !/[,"]/.test(folder) ? folder : realpathSync('/tmp');
  } catch {
    return '/tmp';
  }
}

export class Journal {
  readonly runId = randomBytes(4).toString('hex');
  readonly label = labelOf(this.runId);
  readonly folder = join(runsFolder(), this.label);
  readonly entries: Entry[] = [];
  readonly #pulse: Server = createServer((socket) => socket.destroy()).unref();

  #file: number | undefined;

  static async open(): Promise<Journal> {
    const journal = new Journal();
    try {
      await journal.#start();
    } catch (error) {
      removeSignpost(journal.folder);
      throw new UsageError(`cannot create the run's folder (${messageOf(error)}); set TMPDIR to a writable folder`);
    }
    return journal;
  }

  /** For files that exist only during `work`, which gets their paths and removes them. With nowhere to journal them, it goes ahead. */
  static withTemporaries<T>(name: (label: string) => string[], work: (paths: string[]) => T): T {
    const journal = new Journal();
    const paths = name(journal.label);
    let started = false;
    try {
      journal.#start().catch(() => 'it goes ahead without a pulse');
      started = true;
      for (const path of paths) journal.record({ kind: 'path', path: resolve(path) });
    } catch {
      if (!started) removeSignpost(journal.folder);
    }
    try {
      return work(paths);
    } finally {
      if (started) journal.discard();
    }
  }

  #start(): Promise<unknown> {
    const at = Date.now();
    putSignpost(this.folder);
    // Any uid may pass through to a folder whose name it was given, but not list them.
    createFolder(this.folder, 0o711);
    labelForContainers(this.folder);
    const listening = listenAt(this.#pulse, join(this.folder, PULSE_FILE), 0o700);
    // Held open, since a sandbox that sees the temporary folder could put something else in its place.
    this.#file = openNewFile(join(this.folder, JOURNAL_FILE), 0o600);
    this.record({ kind: 'start', at });
    return listening;
  }

  record(entry: Entry): void {
    const line = JSON.stringify(entry);
    if (entry.kind === 'backend' && this.entries.some((earlier) => JSON.stringify(earlier) === line)) return;
    this.entries.push(entry);
    if (this.#file === undefined) throw new Error('the run is over');
    writeFileSync(this.#file, `${line.replace(PASSWORD, '$1@')}\n`);
  }

  recordProcess(process: { pid: number; start: number }): void {
    this.record({ kind: 'process', pid: process.pid, start: process.start, namespace: namespaceOf('self', 'pid') });
  }

  /** A new folder in the run's own, which any uid can use. */
  newFolder(purpose: string, mode = 0o777): string {
    const path = join(this.folder, `${purpose}-${randomBytes(6).toString('hex')}`);
    createFolder(path, mode);
    return path;
  }

  close(): void {
    this.#pulse.close();
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }

  /** For a run that never started anything. */
  discard(): void {
    this.close();
    removeTree(this.folder, startOf(this.entries));
    removeSignpost(this.folder);
  }
}
