// The view of the sandbox's host. Checks plant, listen and watch only through it, and it is absent
// when the sandbox runs somewhere that we cannot see.

import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { type AddressInfo, createServer, isIPv6, type ListenOptions } from 'node:net';
import { availableParallelism, homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { codeOf, messageOf } from '../base/errors.ts';
import { hostPathsOf, type MountEntry } from '../base/mount-table.ts';
import { type Canaries, canaryIn, createBelow } from '../host/canaries.ts';
import { limitReached } from '../host/cgroup-events.ts';
import { Decoy } from '../host/decoy.ts';
import { inspectExport } from '../host/exported.ts';
import {
  createFile,
  createFolder,
  createLink,
  isInSight,
  linkTarget,
  listenAt,
  namesIn,
  readStart,
  statusOf,
} from '../host/files.ts';
import { Footprint } from '../host/footprint.ts';
import type { Trace } from '../host/journal.ts';
import {
  addressesOf,
  heldBy,
  listensOn,
  peakOf,
  schedulingOf,
  threadsOf,
  useAt,
  variablesOf,
  zombiesOf,
} from '../host/process-details.ts';
import { cpuTimeOf, hostMounts, isAlive, mountsOf, wordsOfProcess } from '../host/procfs.ts';
import { Range } from '../host/range.ts';
import type { Headroom } from '../host/residents.ts';
import { Room } from '../host/room.ts';
import { socketsBelow } from '../host/sockets.ts';
import { LONGEST_SOCKET_PATH, type ObjectKind, type Step } from '../probe/steps.ts';
import type { Transcript } from '../probe/transcript.ts';
import type { Job } from './job.ts';
import type { JobOptions, Session } from './session.ts';

/** Each follows no link, and blocks on nothing. */
const FILES = {
  createFile,
  createFolder,
  createBelow,
  statusOf,
  isInSight,
  namesIn,
  canaryIn,
  inspectExport,
  readStart,
  linkTarget,
};

const PROCESSES = {
  wordsOf: wordsOfProcess,
  variablesOf,
  heldBy,
  cpuTimeOf,
  threadsOf,
  peakOf,
  schedulingOf,
  useAt,
  addressesOf,
  listensOn,
  zombiesOf,
  isAlive,
  mountsOf,
};

export class Host {
  readonly files = FILES;
  /** Only for those of the run's own launches. */
  readonly processes = PROCESSES;
  readonly socketsBelow = socketsBelow;
  readonly home = homedir();
  readonly cores = availableParallelism();
  /** The caller's own variables. */
  readonly environment: Readonly<NodeJS.ProcessEnv> = process.env;
  /** Where launchers and hooks run. */
  readonly cwd: string;
  /** How much more is allowed by the limits that the sandbox shares with what was running before the run. */
  readonly headroom: () => Headroom;
  readonly limitReached = limitReached;
  readonly canaries: Canaries;
  readonly decoy: Decoy;
  readonly room = new Room();
  /** Holds everything that the run makes. */
  readonly folder: string;
  readonly #session: Session;
  readonly #groups: string[];
  #range: Promise<Range | string> | undefined;

  /** `groups` are the cgroup folders of the surveyed job. */
  constructor(session: Session, headroom: () => Headroom, groups: string[]) {
    this.#groups = groups;
    this.cwd = session.cwd;
    this.headroom = headroom;
    this.#session = session;
    this.canaries = session.canaries;
    this.folder = session.journal.folder;
    this.decoy = session.hold(new Decoy());
  }

  /** For the job that is about to be launched. */
  footprint(): Footprint {
    return new Footprint(this.folder, this.#groups);
  }

  /** The volumes and networks that the sandbox's engine has, or with a job those that the job uses. */
  async engineObjects(job?: Pick<Job, 'tag'>): Promise<string[]> {
    return (await this.#session.backend.objects?.(job?.tag).catch(() => null)) ?? [];
  }

  /** Whether a real path exists, or may behind a folder that is closed to the caller. */
  mayHave(path: string): boolean {
    try {
      return Boolean(statSync(path));
    } catch (error) {
      return codeOf(error) === 'EACCES';
    }
  }

  /** The caller's PATH, with a copy of each folder that has the program, less the program. */
  pathWithout(program: string): string {
    const folders = (process.env.PATH ?? '').split(delimiter).map((folder) => {
      if (!existsSync(join(folder, program))) return folder;
      const shadow = this.newFolder('path', 0o755);
      for (const name of readdirSync(folder)) if (name !== program) createLink(join(shadow, name), join(folder, name));
      return shadow;
    });
    return folders.join(delimiter);
  }

  /** A fresh folder, removed with the run. By default any uid can use it. */
  newFolder(purpose: string, mode?: number): string {
    return this.#session.journal.newFolder(purpose, mode);
  }

  /** Writes down a labelled path that a probe may be about to create on the host. */
  expectPath(path: string): void {
    this.#session.journal.record({ kind: 'path', path });
  }

  /** The same for a path in a mount that the host cannot reach. */
  expectTrace(trace: Trace): void {
    this.#session.journal.record({ kind: 'trace', ...trace });
  }

  /** A job has shown that this path of the sandbox's is gone. */
  noteErased(path: string): void {
    this.#session.journal.record({ kind: 'erased', path });
  }

  /** The report lists it as left behind. */
  noteLeft(path: string, what: string): void {
    this.#session.journal.record({
      kind: 'left',
      path,
      what: `files named after ${this.#session.journal.label} ${what}`,
    });
  }

  /** Where the host sees what a sandbox has mounted. */
  pathsOf(mount: MountEntry): string[] {
    return hostPathsOf(mount, hostMounts());
  }

  /** Writes down a kernel object that a probe may be about to create. */
  expectObject(object: ObjectKind, key: number): void {
    this.#session.journal.record({ kind: 'object', object, key });
  }

  /** The probe with no sandbox around it, left running. */
  start(steps: Step[], options?: JobOptions): Job {
    return this.#session.startOnHost(steps, options);
  }

  /** The same steps with no sandbox: it shows that an attempt could have worked. */
  async control(steps: Step[], options?: JobOptions): Promise<Transcript> {
    const job = await this.start(steps, options).finished();
    await job.dispose();
    return job.transcript;
  }

  async #listen(options: ListenOptions | string): Promise<AddressInfo | string | null> {
    const server = createServer();
    try {
      await (typeof options === 'string' ? listenAt(server, options) : once(server.listen(options), 'listening'));
      this.decoy.serve(server.unref());
      return server.address();
    } catch {
      return null;
    }
  }

  /** Puts the decoy on one of the host's own addresses. Gives the port, or null if it cannot listen there. */
  async listenOn(address: string): Promise<number | null> {
    return ((await this.#listen({ host: address, port: 0 })) as AddressInfo | null)?.port ?? null;
  }

  async receiveOn(address: string): Promise<number | null> {
    const socket = createSocket(isIPv6(address) ? 'udp6' : 'udp4').unref();
    try {
      await once(socket.bind(0, address), 'listening');
      this.decoy.receive(socket);
      return socket.address().port;
    } catch {
      socket.close();
      return null;
    }
  }

  /** The same for an abstract socket. Gives its name, which fills the address: versions of Node differ in how they pad. */
  async listenAbstractly(label: string): Promise<string | null> {
    const name = label.padEnd(107, '-');
    return (await this.#listen({ path: `\0${name}` })) ? name : null;
  }

  /** The same for a Unix socket in `folder` that any uid may use. Gives its path. */
  async listenIn(folder: string): Promise<string | null> {
    const path = join(folder, 'socket');
    // A probe could not dial a longer path.
    return Buffer.byteLength(path) <= LONGEST_SOCKET_PATH && (await this.#listen(path)) ? path : null;
  }

  /** The range, or the reason that there is none. */
  range(): Promise<Range | string> {
    this.#range ??= Range.create(this.#session.journal).then((range) => this.#session.hold(range), messageOf);
    return this.#range;
  }
}
