// One launch: a pod is created, watched and read, and in the end deleted.

import { PassThrough } from 'node:stream';
import { messageOf } from '../../base/errors.ts';
import type { Exit } from '../../base/exit.ts';
import { now, until, within } from '../../base/time.ts';
import type { Launched } from '../../host/spawn.ts';
import type { BackendSetting } from '../backend.ts';
import { type PodEntry, podEntryOf } from './claims.ts';
import { type Start, whyLate } from './delay.ts';
import { countLog, followLog } from './log.ts';
import { type Pod, statusIn } from './objects.ts';
import { endOf, hasStarted, inWords, refusal } from './status.ts';
import { watchPod } from './watch.ts';

export interface PodSetting extends Start {
  journal: BackendSetting['journal'];
  tag: string;
  /** Milliseconds after which the probe ends by itself. */
  lifetime: number;
  deletedWhenDone: boolean;
}

/** How long the log may trail the container's end, and a deletion its grace period. */
const TRAILING_MS = 10_000;

export class ProbePod implements Launched {
  readonly pid = null;
  readonly stdout = new PassThrough();
  readonly stderr = new PassThrough();
  readonly exited: Promise<Exit>;
  /** Null if the cluster refused it. */
  readonly admitted: Promise<Pod | null>;
  latest: Pod | null = null;
  readonly #launchedAt = now();
  readonly #name: string;
  readonly #setting: PodSetting;
  readonly #readers: Launched[] = [];
  #settle: (exit: Exit) => void = () => {};
  #log: Promise<unknown> | undefined;
  #ending: Promise<void> | undefined;
  #expiry: Promise<unknown> | undefined;
  #gone = false;
  #closed = false;

  constructor(pod: Pod, setting: PodSetting) {
    this.#name = pod.metadata.name ?? '';
    this.#setting = setting;
    this.exited = new Promise((resolve) => (this.#settle = resolve));
    const thing: PodEntry = { ...podEntryOf(pod, setting.container), client: () => setting.kubectl };
    setting.journal.record({ kind: 'backend', backend: 'kubernetes', thing });
    this.admitted = setting.kubectl.create<Pod>('Pod', pod, setting.first).catch((error: unknown) => {
      this.#end(refusal(`the cluster did not take the pod: ${messageOf(error)}`));
      return null;
    });
    void this.admitted.then(
      (admitted) => admitted && Promise.all([this.#watch(admitted), this.#explainDelay(admitted)]),
    );
  }

  #open(...args: string[]): Launched | null {
    if (this.#closed) return null;
    const reader = this.#setting.kubectl.stream(args, this.#setting.journal);
    this.#readers.push(reader);
    return reader;
  }

  #openLog(...flags: string[]): Launched | null {
    return this.#open('logs', this.#name, `--container=${this.#setting.container}`, ...flags);
  }

  async #watch(admitted: Pod): Promise<void> {
    this.latest = admitted;
    const open = (): Launched | null =>
      this.#open('get', 'pod', this.#name, '--watch', '--output-watch-events', '--output=json');
    const lost = await watchPod(open, (pod, deleted) => this.#hear(pod, deleted));
    if (!lost) return;
    this.#gone ||= lost.gone;
    this.#end(refusal(this.#gone ? 'the pod was deleted' : `the pod cannot be watched: ${lost.problem}`));
  }

  #hear(pod: Pod, deleted: boolean): void {
    const { container } = this.#setting;
    this.latest = pod;
    this.#gone ||= deleted;
    if (hasStarted(pod, container) && !this.#gone && !this.#ending) {
      this.#log ??= followLog(() => this.#openLog('--follow'), this.stdout).then(
        (problem) => problem && this.#settle(refusal(`the pod's log cannot be read: ${problem}`)),
      );
    }
    const exit = endOf(pod, container) ?? (this.#gone ? refusal('the pod was deleted') : null);
    if (exit) this.#end(exit);
  }

  #end(exit: Exit): void {
    this.#ending ??= (async () => {
      if (this.#log) await within(this.#log, TRAILING_MS);
      const ended = statusIn(this.latest, this.#setting.container)?.state?.terminated;
      if (this.latest && ended?.reason === 'StartError') this.stderr.write(`${inWords(ended, this.latest)}\n`);
      if (this.#setting.deletedWhenDone && !exit.problem) this.#expiry = this.#deleteAndWait().catch(() => false);
      this.#settle(exit);
      this.stderr.end();
      if (!this.#log) this.stdout.end();
      else void this.#log.then(() => this.stdout.end());
    })();
  }

  #waitIsOver(): boolean {
    return this.#closed || Boolean(this.#ending) || hasStarted(this.latest, this.#setting.container);
  }

  async #explainDelay(admitted: Pod): Promise<void> {
    const problem = await whyLate(this.#setting, {
      launchedAt: this.#launchedAt,
      pod: () => this.latest ?? admitted,
      isOver: () => this.#waitIsOver(),
    });
    if (problem && this.#setting.first) this.#end(refusal(problem));
    else if (problem && !this.#waitIsOver()) this.stderr.write(`${problem}\n`);
  }

  async #delete(...flags: string[]): Promise<void> {
    if (!this.#gone)
      await this.#setting.kubectl.text(['delete', 'pod', this.#name, '--wait=false', '--ignore-not-found', ...flags]);
  }

  get #grace(): number {
    return (this.latest?.spec.terminationGracePeriodSeconds ?? 0) * 1000;
  }

  /** With the pod's own grace period, as kubectl delete does. */
  async #deleteAndWait(): Promise<true> {
    await this.admitted;
    await this.#delete();
    await until(() => this.#gone || this.#closed, this.#grace + TRAILING_MS);
    return true;
  }

  /** The probe's own deadline must not be what ends a cancelled pod. */
  get cancel(): NonNullable<Launched['cancel']> {
    if (this.#grace > this.#setting.lifetime / 2) {
      const how = `deleting the pod, whose grace period of ${this.#grace / 1000} s is more than half of budget.time,`;
      return { how, perform: async () => false };
    }
    return { how: 'deleting the pod', perform: () => this.#deleteAndWait().catch(() => false) };
  }

  /** The pod once its container has run. */
  async started(): Promise<Pod | null> {
    await until(() => this.#waitIsOver(), this.#setting.startup);
    return hasStarted(this.latest, this.#setting.container) ? this.latest : null;
  }

  async remains(): Promise<string[] | null> {
    await this.#expiry;
    if (!(await this.admitted) || this.#gone) return [];
    return this.#setting.kubectl.text(['get', 'pod', this.#name, '--output=name', '--ignore-not-found']).then(
      (found) => (found ? [`pod ${this.#name}`] : []),
      () => null,
    );
  }

  async loggedBytes(): Promise<number | null> {
    const reader = (await this.started()) && this.#openLog();
    return reader && countLog(reader, this.#setting.tag);
  }

  get tidied(): string | undefined {
    const why = "in production the Job's controller deletes a finished pod, and here sandproof did so in its place";
    return this.#setting.deletedWhenDone ? why : undefined;
  }

  addresses(): string[] {
    return this.latest?.spec.hostNetwork ? [] : (this.latest?.status?.podIPs ?? []).map(({ ip }) => ip);
  }

  signal(signal: NodeJS.Signals): void {
    this.#settle({ code: null, signal, problem: null });
  }

  /** Stops looking at the pod, once it is known whether there is one. */
  async close(): Promise<void> {
    this.#closed = true;
    for (const reader of this.#readers) reader.signal('SIGTERM');
    this.signal('SIGKILL');
    await this.admitted;
  }

  async remove(): Promise<void> {
    const wasClosed = this.#closed;
    await this.close();
    if (!wasClosed && !this.#expiry && (await this.admitted)) await this.#delete('--now');
  }
}
