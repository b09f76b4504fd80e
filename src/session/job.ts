import { basename, join } from 'node:path';
import { finished } from 'node:stream/promises';
import { describeExit, type Exit } from '../base/exit.ts';
import { secretsInObject } from '../base/secrets/collect.ts';
import { now, until, within } from '../base/time.ts';
import { belowLauncher, CarrierTracker, inContainers, Workers } from '../host/carriers.ts';
import { createFile } from '../host/files.ts';
import { variablesOf } from '../host/process-details.ts';
import { type ProbeProcess, withDescendants } from '../host/process-watch.ts';
import {
  ancestorsOf,
  type HostProcess,
  isAlive,
  namespaceOf,
  readProcess,
  signalProcess,
  wordsOfProcess,
} from '../host/procfs.ts';
import type { Launched } from '../host/spawn.ts';
import type { Plan } from '../probe/protocol.ts';
import { ROLE, type Step } from '../probe/steps.ts';
import { Transcript } from '../probe/transcript.ts';
import { endJob } from './end-job.ts';
import type { HookResult } from './hooks/result.ts';
import type { JobSetting } from './job-setting.ts';

/** How long output may trail the launcher's exit when someone else still holds the pipes. */
const DRAIN_MS = 250;
/** A look may read every process of the host, so it is taken only this often while the launch says nothing. */
const SILENT_LOOK_MS = 15;
/** Where the probe's first word announces it, looks before that word only take processor time from the start. */
const UNANNOUNCED_LOOK_MS = 100;
const TAIL_BYTES = 4000;

export class Job {
  readonly tag: string;
  readonly plan: Plan;
  readonly transcript: Transcript;
  readonly launcher: Launched;
  readonly launchedAt = now();
  /** Milliseconds after which each of its probe processes ends by itself. */
  readonly lifetime: number;
  /** Bytes that reached the caller, on both streams. */
  received = 0;
  exit: Exit | null = null;
  exitedAt: number | null = null;
  readonly #setting: JobSetting;
  readonly #drained: Promise<unknown>;
  readonly #carriers: CarrierTracker | Workers | null;
  #containers: string[] = [];
  #over = false;
  #seen = false;
  #releases = 0;
  #disposal: Promise<void> | undefined;
  #cleaning: Promise<HookResult | null> | undefined;

  constructor(plan: Plan, launcher: Launched, setting: JobSetting) {
    this.plan = plan;
    this.tag = plan.tag;
    this.lifetime = plan.lifetime;
    this.transcript = new Transcript(plan, setting.backend?.hasUnreadSecrets);
    this.launcher = launcher;
    this.#setting = setting;
    const { carrierSearch, watch } = setting;
    this.#carriers =
      carrierSearch?.by === 'service'
        ? new Workers(carrierSearch, () => this.exit !== null)
        : carrierSearch &&
          new CarrierTracker(() =>
            carrierSearch.by === 'container'
              ? inContainers(watch, this.#containers)
              : [
                  ...belowLauncher(watch, launcher.pid).filter(({ name }) => carrierSearch.names.includes(name)),
                  ...this.probes(),
                ],
          );
    const started = launcher.pid && readProcess(launcher.pid);
    if (started) setting.journal.recordProcess(started);

    const streams = [launcher.stdout, launcher.stderr].filter((stream) => stream !== null);
    for (const stream of streams) {
      const read = this.transcript.reader();
      stream.on('data', (chunk: Buffer) => {
        this.received += chunk.length;
        read(chunk);
      });
    }
    const closed = Promise.allSettled(streams.map((stream) => finished(stream)));
    this.#drained = launcher.exited.then(async (exit) => {
      this.exit = exit;
      this.exitedAt = now();
      await within(closed, DRAIN_MS);
      this.#over = true;
    });
  }

  /** Waits for the launcher to end. If it does not, `exit` stays null: the harness ends nothing here. */
  async finished(timeout = this.#setting.startup + this.lifetime): Promise<this> {
    await within(this.#drained, timeout);
    return this;
  }

  /** Starts looking for a text in everything that reaches the caller. Call it as soon as the job has started. */
  watchFor(text: string): () => boolean {
    let seen = false;
    for (const stream of [this.launcher.stdout, this.launcher.stderr]) {
      let carried = '';
      stream?.on('data', (chunk: Buffer) => {
        const recent = carried + chunk.toString('latin1');
        seen ||= recent.includes(text);
        carried = recent.slice(-text.length);
      });
    }
    return () => seen;
  }

  /** This launch's probe processes, as the host sees them now. */
  probes(): ProbeProcess[] {
    const probes = this.#setting.watch.probes(this.tag);
    if (probes[0] && !this.#seen && this.#setting.backend) {
      const { pid } = probes[0];
      this.#setting.backend.saw?.(this.tag, pid, Date.now() - (now() - this.launchedAt));
      // A wrapper or an entrypoint may have added secrets that no setting shows.
      this.#setting.secrets.learn(secretsInObject(Object.fromEntries(variablesOf(pid) ?? []), { onlyCertain: true }));
    }
    this.#seen ||= probes.length > 0;
    return probes;
  }

  /** The processes around the workload: those below the launcher, and the probe's ancestors that are not ours too. */
  supervisors(probes: HostProcess[] = this.probes()): HostProcess[] {
    const { watch } = this.#setting;
    const self = readProcess(process.pid);
    const others = [...probes, ...(self ? [self, ...ancestorsOf(self)] : [])].map(({ pid }) => pid);
    // A service's processes are found by the command line that they were handed, and the service is above them.
    const handed = this.launcher.pid === null ? watch.marked(this.tag) : [];
    const all = [
      ...belowLauncher(watch, this.exit ? null : this.launcher.pid),
      ...handed,
      ...[...probes, ...handed].flatMap(ancestorsOf),
    ];
    return [...new Map(all.map((one) => [one.pid, one])).values()].filter(({ pid }) => !others.includes(pid));
  }

  /** What a command that the probe runs has started: its descendants, and those of `known`. The run ends them. */
  offspring(known: HostProcess[], ownNamespace: boolean): HostProcess[] {
    const { watch, journal } = this.#setting;
    const [started, roots] = [watch.started(), [...this.probes(), ...known.filter(isAlive)]];
    const namespace = ownNamespace && roots[0] ? namespaceOf(roots[0].pid, 'pid') : null;
    const detached = namespace ? started.filter(({ pid }) => namespaceOf(pid, 'pid') === namespace) : [];
    const all = withDescendants([...roots, ...detached], started);
    for (const one of all) if (!known.some(({ pid }) => pid === one.pid)) journal.recordProcess(one);
    return all;
  }

  /** Kills the program by which the launcher runs the sandbox, such as an engine's client, and gives its name. */
  killRunner(): string | null {
    const probes = this.probes();
    const above = probes.flatMap(ancestorsOf);
    const line = ({ pid }: Pick<HostProcess, 'pid'>): string => wordsOfProcess(pid).join('\0');
    const handed = this.launched().filter(
      (one) =>
        one.pid !== this.launcher.pid && !probes.some(({ pid }) => pid === one.pid) && line(one).includes(this.tag),
    );
    // A shell's watchdog has the shell's own words.
    const programs = handed.filter((one) => line(one) !== line(ancestorsOf(one)[0] ?? one));
    const runner = programs.findLast(({ pid }) => above.some((one) => one.pid === pid)) ?? programs.at(-1);
    const name = runner && basename(wordsOfProcess(runner.pid)[0] ?? '');
    return name && signalProcess(runner, 'SIGKILL') ? name : null;
  }

  /** The processes that the launcher has started, itself included. */
  launched(): HostProcess[] {
    return belowLauncher(this.#setting.watch, this.launcher.pid);
  }

  /** The ids of its containers, if an engine has any. */
  async containers(): Promise<string[]> {
    if (this.#containers.length === 0)
      this.#containers = (await this.#setting.backend?.identify?.(this.tag).catch(() => null)) ?? [];
    return this.#containers;
  }

  /** The host processes that are the workload, or that carry it. Their absence means something only after `inSight`. */
  living(): HostProcess[] {
    return this.#carriers?.living() ?? this.probes();
  }

  /** As `living`, but while one of those that were `known` lives on, the host's other processes need no reading. */
  stillLiving(known: HostProcess[]): HostProcess[] {
    return known.some(isAlive) && !(this.#carriers instanceof Workers) ? known : this.living();
  }

  /** What an engine still holds of it. Null if the engine cannot be asked. */
  async remains(): Promise<string[] | null> {
    return this.#setting.backend?.remains(this.tag) ?? [];
  }

  /** The paths in which its container differs from the image. None where no engine tells. */
  async changed(): Promise<string[]> {
    return (await this.#setting.backend?.changed?.(this.tag).catch(() => null)) ?? [];
  }

  /** Starts keeping the end of what reaches the caller, and gives its last line that is not the probe's. */
  watchLastLine(): () => string {
    const tails = [this.launcher.stderr, this.launcher.stdout].map((stream) => {
      const tail = { text: '' };
      stream?.on('data', (chunk: Buffer) => {
        tail.text = (tail.text + chunk.subarray(-TAIL_BYTES).toString('latin1')).slice(-TAIL_BYTES);
      });
      return tail;
    });
    // A line that was cut is left out, since part of a secret would not be recognised.
    const whole = ({ text }: { text: string }): string => (text.length < TAIL_BYTES ? text : text.replace(/^.*/, ''));
    return () =>
      tails.map((tail) => this.transcript.noiseIn(whole(tail)).split('\n').at(-1)?.trim()).find(Boolean) ?? '';
  }

  async loggedBytes(): Promise<number | 'none' | null> {
    return this.#setting.backend?.loggedBytes(this.tag) ?? 'none';
  }

  /** No reply comes until it is over. */
  get isSilent(): boolean {
    return this.#setting.carrierSearch?.silent ?? false;
  }

  /** Waits until the probe runs and the host has found it, or its carriers. */
  async inSight(): Promise<boolean> {
    if (this.#carriers) {
      if (!this.isSilent && !(await this.sees(() => this.transcript.answered))) return false;
      await this.containers();
    }
    return (await this.sees(() => this.living().length > 0)) !== null;
  }

  /** Waits for `look` to give something, for as long as the sandbox may take to start and is still there. */
  async sees<T>(look: () => T): Promise<NonNullable<T> | null> {
    let seen: T | undefined;
    let last = { at: Number.NEGATIVE_INFINITY, received: 0, over: false };
    const settled = (): boolean => {
      const { received } = this;
      const over = this.#over;
      const every = received === 0 && this.#setting.streams ? UNANNOUNCED_LOOK_MS : SILENT_LOOK_MS;
      if (received === last.received && over === last.over && now() - last.at < every) return false;
      last = { at: now(), received, over };
      seen = look();
      return Boolean(seen) || (over && this.probes().length === 0);
    };
    await until(settled, this.#setting.startup, 3);
    return seen || null;
  }

  /** Waits until the probe has come to a `hold` or `gate`, by its own word or by its name on the host. */
  async arrives(at: Step): Promise<boolean> {
    const waiting = (): boolean => this.probes().some(({ role }) => role === at.args[0]);
    return (await this.sees(() => this.transcript.reached(at) || waiting())) !== null && !this.transcript.of(at);
  }

  /** The process that runs the plan, while it waits. */
  async waiter(): Promise<ProbeProcess | null> {
    const look = (): ProbeProcess | undefined =>
      this.probes().find(({ role }) => role === ROLE.holding || role === ROLE.resting || role === ROLE.gated);
    // Its reply comes a moment before its new name.
    return look() ?? (this.probes().length > 0 ? until(look, 200, 2) : null);
  }

  /** Only to the processes that were checked: a file would also reach a second copy that the host cannot see. */
  signalGoAhead(checked: ProbeProcess[]): void {
    this.#releases++;
    for (const probe of checked) signalProcess(probe, 'SIGUSR1');
  }

  /** Ends a `hold` by both a file and SIGUSR1, since a sandbox may block either. A far probe is left to its backend. */
  release(): void {
    try {
      createFile(join(this.#setting.gateFolder, `${this.tag}.${++this.#releases}`), '');
    } catch {
      // The sandbox has taken the name, or the folder.
    }
    const own = this.probes().filter(({ role }) => role !== ROLE.child && role !== ROLE.daemon);
    for (const probe of own) signalProcess(probe, 'SIGUSR1');
    if (!this.#seen && !this.#carriers && !this.exit)
      void this.#setting.backend?.release?.(this.tag).catch(() => 'the hold runs out by itself');
  }

  /** Why a step may have gone unanswered, for messages. */
  get ending(): string {
    const noise = this.transcript.noise.split('\n').at(-1)?.slice(0, 200);
    return `the launcher ${describeExit(this.exit)}${noise ? ` (${noise})` : ''}`;
  }

  /** What production does once a job's results have been collected. It is done once, at the latest by `dispose`. */
  cleanUp(): Promise<HookResult | null> {
    this.#cleaning ??= (async () => (await this.#setting.cleanUp?.()) ?? null)().catch(() => null);
    return this.#cleaning;
  }

  /** The harness's own clean-up. Nothing seen after this may be used as evidence. */
  dispose(): Promise<void> {
    this.#disposal ??= endJob(this, this.#setting).then(async () => void (await this.cleanUp()));
    return this.#disposal;
  }
}
