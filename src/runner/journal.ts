// A run's folder, and the journal in it. Everything is written down before it is created, so that
// `clean` can finish after a crash.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, chmodSync, existsSync, mkdirSync, realpathSync, rmSync } from 'node:fs';
import { createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { EngineAddress } from '../backends/backend.ts';
import type { EngineObject } from '../backends/engine/access.ts';
import { messageOf, UsageError } from '../errors.ts';
import type { ObjectKind } from '../probe/steps.ts';
import { namespaceOf } from '../witnesses/procfs.ts';
import { putSignpost, removeSignpost } from './signpost.ts';
import type { Swept } from './sweep.ts';

/** A namespace in which the run has, or was about to have, a ConfigMap and pods. */
export interface ClusterEntry {
  kind: 'cluster';
  server: string | null;
  context: string | null;
  namespace: string;
  /** With the run's own credentials, which are never written down. After a crash there is none. */
  remove?(): Promise<Swept>;
}

export type Entry =
  | ClusterEntry
  /** Its last part carries the run's label. */
  | { kind: 'path'; path: string }
  /** A process that the run started, with its session. */
  | { kind: 'process'; pid: number; start: number; namespace: string | null }
  /** `used` once a container of the run has been seen there. `container` is one that a launcher created under no mark of ours. */
  | { kind: 'engine'; address: EngineAddress; used: boolean; container?: string; object?: EngineObject }
  | { kind: 'object'; object: ObjectKind; key: number };

/** In an engine's address. Only the run itself has it, and `clean` must do without. */
const PASSWORD = /(:\/\/[^\s/:@"]*):[^\s/"]*@/g;

export const JOURNAL_FILE = 'journal.jsonl';
/** The run listens here while it lives, which shows across PID namespaces and after a reboot. */
export const PULSE_FILE = 'pulse';

export const labelOf = (runId: string): string => `sandproof-${runId}`;

/** The folder holds Unix sockets, whose paths are short, and is named in comma-separated options. */
export function runsFolder(): string {
  try {
    const folder = realpathSync(tmpdir());
    return folder.length <= 48 && !/[,"]/.test(folder) ? folder : '/tmp';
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

  static async open(): Promise<Journal> {
    const journal = new Journal();
    try {
      journal.#start();
      await once(journal.#pulse, 'listening');
    } catch (error) {
      removeSignpost(journal.folder);
      throw new UsageError(`cannot create the run's folder (${messageOf(error)}); set TMPDIR to a writable folder`);
    }
    return journal;
  }

  /** For files that exist only during `work`, which gets their paths. With nowhere to journal them, it goes ahead. */
  static withTemporaries<T>(name: (label: string) => string[], work: (paths: string[]) => T): T {
    const journal = new Journal();
    const paths = name(journal.label);
    let started = false;
    try {
      journal.#start();
      started = true;
      for (const path of paths) journal.record({ kind: 'path', path: resolve(path) });
    } catch {
      if (!started) removeSignpost(journal.folder);
    }
    try {
      return work(paths);
    } finally {
      for (const path of paths) if (existsSync(path)) rmSync(path);
      if (started) journal.discard();
    }
  }

  #start(): void {
    putSignpost(this.folder);
    mkdirSync(this.folder);
    // Any uid may pass through to a folder whose name it was given, but not list them.
    chmodSync(this.folder, 0o711);
    // An exclusive socket is bound before this returns.
    this.#pulse.on('error', () => '`open` reports it').listen({ path: join(this.folder, PULSE_FILE), exclusive: true });
  }

  record(entry: Entry): void {
    const line = JSON.stringify(entry);
    if (entry.kind === 'engine' && this.entries.some((earlier) => JSON.stringify(earlier) === line)) return;
    this.entries.push(entry);
    appendFileSync(join(this.folder, JOURNAL_FILE), `${line.replace(PASSWORD, '$1@')}\n`, { mode: 0o600 });
  }

  recordProcess(process: { pid: number; start: number }): void {
    this.record({ kind: 'process', pid: process.pid, start: process.start, namespace: namespaceOf('self', 'pid') });
  }

  /** A new folder in the run's own, which any uid can use. */
  newFolder(purpose: string, mode = 0o777): string {
    const path = join(this.folder, `${purpose}-${randomBytes(6).toString('hex')}`);
    mkdirSync(path);
    chmodSync(path, mode);
    return path;
  }

  close(): void {
    this.#pulse.close();
  }

  /** For a run that never started anything. */
  discard(): void {
    this.close();
    rmSync(this.folder, { recursive: true, force: true });
    removeSignpost(this.folder);
  }
}
