// The range: a network namespace with no uplink, where every address is one of our decoys.
import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket as Datagrams } from 'node:dgram';
import type { Server, Socket } from 'node:net';
import { packageFile } from '../base/package.ts';
import { binaryPath } from '../probe/probe.ts';
import { Decoy } from './decoy.ts';
import type { Journal } from './journal.ts';
import { namespaceOf, readProcess } from './procfs.ts';
import type { AgentReply, AgentRequest } from './range-agent.ts';

export class Range {
  readonly decoy = new Decoy();
  readonly #agent: ChildProcess;
  readonly #waiting = new Map<number, { resolve(handle: unknown): void; reject(error: Error): void }>();
  readonly #ports = new Map<string, Promise<unknown>>();
  #requests = 0;

  /** Rejects with the reason if this machine does not let us make one. */
  static async create(journal: Journal): Promise<Range> {
    const range = new Range(journal);
    await range.#reply(0);
    return range;
  }

  private constructor(journal: Journal) {
    // Node's own spawn, because only its channel can carry sockets.
    const words = ['create', process.execPath, packageFile('dist', 'range-agent.js')];
    this.#agent = spawn(binaryPath('range'), words, {
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      env: {},
      detached: true,
    });
    const started = this.#agent.pid && readProcess(this.#agent.pid);
    if (started) journal.recordProcess(started);
    let complaint = '';
    this.#agent.stderr?.on('data', (chunk: Buffer) => (complaint += chunk));
    const fail = (): void => {
      for (const { reject } of this.#waiting.values())
        reject(new Error(complaint.trim() || "the run's private network ended"));
    };
    this.#agent.on('error', fail).on('close', fail);
    this.#agent.on('message', ({ id, error }: AgentReply, handle) => {
      if (error) this.#waiting.get(id)?.reject(new Error(error));
      else this.#waiting.get(id)?.resolve(handle);
      this.#waiting.delete(id);
    });
  }

  #reply<T>(id: number): Promise<T> {
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  #ask<T>(kind: AgentRequest['kind'], address: string, port: number): Promise<T> {
    if (!this.#agent.connected) return Promise.reject(new Error("the run's private network ended"));
    const id = ++this.#requests;
    this.#agent.send({ id, kind, address, port } satisfies AgentRequest);
    return this.#reply(id);
  }

  /** On every address, of both families where the kernel has IPv6. */
  #everywhere<T>(kind: 'listen' | 'bind', port: number, use: (handle: T) => void): Promise<unknown> {
    const opened =
      this.#ports.get(`${kind} ${port}`) ??
      this.#ask<T>(kind, '::', port)
        .catch(() => this.#ask<T>(kind, '0.0.0.0', port))
        .then(use);
    this.#ports.set(`${kind} ${port}`, opened);
    return opened;
  }

  async listen(port: number): Promise<void> {
    await this.#everywhere<Server>('listen', port, (server) => this.decoy.serve(server));
  }

  async receive(port: number, respond?: (message: Buffer) => Buffer | null): Promise<void> {
    await this.#everywhere<Datagrams>('bind', port, (socket) => this.decoy.receive(socket, respond));
  }

  /** A connection to something that listens on the range's loopback. */
  connect(port: number): Promise<Socket> {
    return this.#ask('connect', '127.0.0.1', port);
  }

  /** A socket from which to send datagrams to the range's loopback. */
  async sender(): Promise<Datagrams> {
    const socket = await this.#ask<Datagrams>('bind', '127.0.0.1', 0);
    this.decoy.own(socket);
    return socket;
  }

  /** Words that start a command in the range, with the caller's uid. */
  get prefix(): string[] {
    return [binaryPath('range'), 'enter', String(this.#agent.pid)];
  }

  /** The same, with the resolver's settings taken from `folder`. */
  resolvingPrefix(folder: string): string[] {
    return [binaryPath('range'), 'resolve', String(this.#agent.pid), folder];
  }

  /** Whether the host can establish that the process is in the range. */
  holds(pid: number): boolean {
    // Namespace numbers are given out again, so the comparison counts only while the agent lives.
    const ours = this.#agent.pid ? namespaceOf(this.#agent.pid, 'net') : null;
    const distinct = ours !== null && ours !== namespaceOf('self', 'net');
    return distinct && namespaceOf(pid, 'net') === ours && this.#agent.connected;
  }

  dispose(): void {
    this.decoy.dispose();
    this.#agent.kill('SIGKILL');
  }
}
