// The view of the sandbox's host. Checks plant, listen and watch only through it, and it is absent
// when the sandbox runs somewhere that we cannot see.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { type AddressInfo, createServer, isIPv6, type ListenOptions } from 'node:net';
import { join } from 'node:path';
import { messageOf } from '../errors.ts';
import { listenAt } from '../host/files.ts';
import { Room } from '../host/room.ts';
import type { ObjectKind, Step } from '../probe/steps.ts';
import type { Transcript } from '../probe/transcript.ts';
import type { Job } from '../runner/job.ts';
import type { JobOptions, Session } from '../runner/session.ts';
import type { Canaries } from './canaries.ts';
import { Decoy } from './decoy.ts';
import { hostMounts, type MountEntry } from './mountinfo.ts';
import { Range } from './range.ts';

export const LONGEST_SOCKET_PATH = 107;

export class Host {
  readonly canaries: Canaries;
  readonly decoy: Decoy;
  readonly room = new Room();
  /** Holds everything that the run makes. */
  readonly folder: string;
  readonly #session: Session;
  #range: Promise<Range | string> | undefined;

  constructor(session: Session) {
    this.#session = session;
    this.canaries = session.canaries;
    this.folder = session.journal.folder;
    this.decoy = session.hold(new Decoy());
  }

  mounts(): MountEntry[] {
    return hostMounts();
  }

  /** A fresh folder, removed with the run. By default any uid can use it. */
  newFolder(purpose: string, mode?: number): string {
    return this.#session.journal.newFolder(purpose, mode);
  }

  /** Writes down a labelled path that a probe may be about to create on the host. */
  expectPath(path: string): void {
    this.#session.journal.record({ kind: 'path', path });
  }

  /** The same for a kernel object. */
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
