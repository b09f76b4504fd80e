// One launch: a pod is created, watched and read, and in the end deleted.
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { messageOf } from '../../errors.ts';
import { now, until, within } from '../../time.ts';
import type { BackendSetting, Exit, Launched } from '../backend.ts';
import { isMissing, type Kubectl } from './kubectl.ts';
import { followLog, readLog } from './log.ts';
import { type Explained, type Pod, statusIn } from './objects.ts';
import { endOf, hasStarted, inWords, refusal, whyUnscheduled } from './status.ts';

export interface PodSetting {
  kubectl: Kubectl;
  journal: BackendSetting['journal'];
  container: string;
  tag: string;
  /** Milliseconds: after which the probe ends by itself, and which the pod may take to start. */
  lifetime: number;
  startup: number;
  /** Later pods may only be waiting for the room that earlier ones hold. */
  first: boolean;
  deletedWhenDone: boolean;
}

const WATCHES = 5;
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
    this.admitted = setting.kubectl.create<Pod>('Pod', pod, setting.first).catch((error: unknown) => {
      this.#end(refusal(`the cluster did not take the pod: ${messageOf(error)}`));
      return null;
    });
    void this.admitted.then((admitted) => admitted && Promise.all([this.#watch(admitted), this.#explainDelay(admitted)]));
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

  /** A proxy or the server may end a watch at any time. */
  async #watch(admitted: Pod): Promise<void> {
    this.latest = admitted;
    let problem: string | null = null;
    for (let attempt = 0; attempt < WATCHES && !this.#gone; attempt++) {
      const watch = this.#open('get', 'pod', this.#name, '--watch', '--output-watch-events', '--output=json');
      if (!watch?.stdout) return;
      createInterface(watch.stdout).on('line', (line) => this.#hear(line));
      problem = await readLog(watch, () => {});
      this.#gone ||= isMissing(problem);
    }
    this.#end(refusal(this.#gone ? 'the pod was deleted' : `the pod cannot be watched: ${problem}`));
  }

  #hear(line: string): void {
    let event: { type: string; object: Pod };
    try {
      event = JSON.parse(line);
    } catch {
      // The watch was cut in the middle of a line.
      return;
    }
    if (event.type === 'ERROR') return;
    const { container } = this.#setting;
    this.latest = event.object;
    this.#gone ||= event.type === 'DELETED';
    if (hasStarted(this.latest, container) && !this.#gone && !this.#ending) {
      this.#log ??= followLog(() => this.#openLog('--follow'), this.stdout).then(
        (problem) => problem && this.#settle(refusal(`the pod's log cannot be read: ${problem}`)),
      );
    }
    const exit = endOf(this.latest, container) ?? (this.#gone ? refusal('the pod was deleted') : null);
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

  /** The cluster goes on trying, so nothing else would say why there is no answer. */
  async #explainDelay(admitted: Pod): Promise<void> {
    const { kubectl, container, startup, first } = this.#setting;
    const past = (): boolean => this.#closed || Boolean(this.#ending) || hasStarted(this.latest, container);
    const left = (share: number): number => this.#launchedAt + startup * share - now();
    if (await until(past, startup / 4, 100)) return;
    const unscheduled = whyUnscheduled(this.latest ?? admitted);
    if (unscheduled && first)
      return this.#end(refusal(`no node takes the pod (if one is on its way, raise sandbox.startup): ${unscheduled}`));
    if (await until(past, left(0.7), 100)) return;
    const about = `--field-selector=involvedObject.name=${this.#name},type=Warning`;
    const asking = kubectl.list<Explained>('events', about).catch(() => []);
    if (await until(past, left(0.95), 20)) return;
    const warning = (await within(asking, 0))?.findLast(({ reason }) => reason?.startsWith('Failed'));
    const cause = warning ?? statusIn(this.latest, container)?.state?.waiting ?? { reason: 'no node has taken it up' };
    const problem = `the pod did not start in time (sandbox.startup): ${inWords(cause, admitted)}`;
    if (first) this.#end(refusal(problem));
    else if (!past()) this.stderr.write(`${problem}\n`);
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
  started(): Promise<Pod | null> {
    const has = (): boolean => hasStarted(this.latest, this.#setting.container);
    return until(() => has() || this.#closed || Boolean(this.#ending), this.#setting.startup).then(() =>
      has() ? this.latest : null,
    );
  }

  async remains(): Promise<string[] | null> {
    await this.#expiry;
    if (!(await this.admitted) || this.#gone) return [];
    return this.#setting.kubectl.text(['get', 'pod', this.#name, '--output=name', '--ignore-not-found']).then(
      (found) => (found ? [`pod ${this.#name}`] : []),
      () => null,
    );
  }

  /** kubectl reads only the newest of a log's files. So a count stands only if it began with the probe's first line. */
  async loggedBytes(): Promise<number | null> {
    const reader = (await this.started()) && this.#openLog();
    let [total, beginning] = [0, ''];
    const take = (chunk: Buffer): void => {
      if (total < 65_536) beginning += chunk.toString('latin1');
      total += chunk.length;
    };
    return reader && (await readLog(reader, take)) === null && beginning.includes(`@sp:${this.#setting.tag}:0:`)
      ? total
      : null;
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
