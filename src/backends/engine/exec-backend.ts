// `exec` of Docker, Podman and Compose, into a container that was there before the run and stays after it.
import { join } from 'node:path';
import { messageOf, UsageError } from '../../base/errors.ts';
import { expand } from '../../contract/placeholders.ts';
import { readText } from '../../host/procfs.ts';
import { Residents } from '../../host/residents.ts';
import { type Launched, spawn } from '../../host/spawn.ts';
import { recordedWords } from '../../report/hidden-words.ts';
import type { Backend, BackendSetting, Delivery, Description, LaunchRequest } from '../backend.ts';
import { atPath, byDescriptor, byShell, inInput } from '../delivery.ts';
import type { Inspection } from './access.ts';
import { adapt } from './adapt.ts';
import { commandWords, describePrefix, type EngineCommand, flagValue } from './command-line.ts';
import { serviceContainer } from './compose.ts';
import { Engine } from './engine.ts';
import { copyPath } from './objects.ts';

function refuseCrowded({ Id, State }: Inspection, name: string): void {
  const pid = State?.Pid ?? 0;
  // The number means nothing here if the engine is on another machine.
  const shortage = readText(`/proc/${pid}/cgroup`)?.includes(Id) && new Residents(pid, [pid]).shortage();
  if (shortage)
    throw new UsageError(`${name} has ${shortage}, so nothing was started in it. Test a copy that is idle.`);
}

export class ExecBackend implements Backend {
  readonly kind = 'engine';
  readonly runtime: string;
  readonly changes: string[];
  /** The output of `exec` is not logged. */
  readonly outputLandsWithCaller = true;
  readonly #command: EngineCommand;
  readonly #setting: BackendSetting;
  #opened: { engine: Engine; container: Inspection; elsewhere: boolean } | undefined;
  /** The host can signal the probes itself. */
  #reachable = false;

  constructor(command: EngineCommand, setting: BackendSetting) {
    const adapted = adapt(command, setting.runId);
    this.runtime = command.program;
    this.#command = adapted.command;
    this.changes = adapted.changes;
    this.#setting = setting;
  }

  async #open(values: Record<string, string>): Promise<{ engine: Engine; container: Inspection }> {
    if (this.#opened) return this.#opened;
    const command = this.#command;
    const engine = new Engine(command, values, this.#setting);
    const target = engine.expand(command.target);
    let container: Inspection;
    try {
      const id = command.compose ? await serviceContainer(engine, target, flagValue(command, 'index')) : target;
      container = await engine.containers.inspect(id);
      if (!container.State?.Running) throw new Error('it is not running');
    } catch (error) {
      const noun = command.compose ? 'service' : 'container';
      throw new UsageError(`cannot enter the ${noun} ${target}: ${messageOf(error).trim()}`);
    }
    if (!this.#setting.sandbox.disposable) refuseCrowded(container, target);
    engine.record({ kind: 'entered', ...this.#place(container) });
    this.#opened = { engine, container, elsewhere: await engine.isElsewhere(container.Image) };
    return this.#opened;
  }

  #byCopy(): Delivery {
    const { runId, probeFolder } = this.#setting;
    return {
      ...atPath(copyPath(runId), "a copy in the container's root"),
      changes: ["copied the probe into the container's root for the time of the run"],
      prepare: async (values) => {
        const { engine, container } = await this.#open(values);
        if (container.HostConfig.ReadonlyRootfs) throw new Error('its root is read-only');
        await engine.ask('cp', join(probeFolder, 'probe'), `${container.Id}:${copyPath(runId)}`);
      },
    };
  }

  deliveries(): Delivery[] {
    const { probePath, probeFolder, inputKnown } = this.#setting;
    const opening = (way: Delivery): Delivery => ({
      ...way,
      prepare: async (values) => void (await this.#open(values)),
    });
    if (probePath) return [opening(atPath(probePath, 'the path that the contract names'))];
    const ways = [
      ...(inputKnown ? [inInput] : []),
      atPath(join(probeFolder, 'probe'), 'a host path that the sandbox already sees'),
      ...(this.#command.program === 'podman' ? [byDescriptor] : []),
      byShell,
    ];
    return [...ways.map(opening), this.#byCopy()];
  }

  launch({ delivery, workload, values, environment, descriptors, prefix }: LaunchRequest): Launched {
    const { flags } = this.#command;
    const passing = delivery.viaDescriptor && flagValue(this.#command, 'preserve-fds') === null;
    const words = commandWords({
      ...this.#command,
      flags: passing ? [...flags, { name: 'preserve-fds', value: '1' }] : flags,
    });
    return spawn([...prefix, ...expand(words, { ...values, workload })], {
      cwd: this.#setting.cwd,
      environment,
      descriptors,
    });
  }

  #place({ Id }: Inspection): { container: string; user: string | null } {
    return { container: Id, user: flagValue(this.#command, 'user') };
  }

  saw(_tag: string, pid: number): void {
    try {
      this.#reachable = process.kill(pid, 0);
    } catch {
      // It is another user's, or has ended.
    }
  }

  async #signal(tag: string, signal: 'USR1' | 'KILL'): Promise<void> {
    if (!this.#opened || this.#reachable) return;
    await this.#opened.engine.containers.signalInside(this.#place(this.#opened.container), tag, signal);
  }

  release(tag: string): Promise<void> {
    return this.#signal(tag, 'USR1');
  }

  async engineStopped(): Promise<boolean> {
    return this.#opened?.engine.use.stopped() ?? false;
  }

  async hasEnded(): Promise<boolean> {
    if (!this.#opened) return false;
    const { engine, container } = this.#opened;
    const { State } = await engine.containers.inspect(container.Id).catch(() => ({ State: undefined }));
    return !State?.Running || State.StartedAt !== container.State?.StartedAt;
  }

  async describe(): Promise<Description> {
    if (!this.#opened) throw new Error('no delivery has been prepared');
    const { engine, container, elsewhere } = this.#opened;
    const described = await engine.containers.describeOne(container, true);
    const words = commandWords({ ...this.#command, command: [] });
    const inner = this.#command.command.length > 1 ? this.#command.command : [];
    const time = describePrefix(this.#command.prefix).timeout;
    return {
      ...described,
      accepted: { command: recordedWords([...words, ...inner], this.#setting.folders), ...described.accepted },
      limits: time ? { time } : {},
      existing: true,
      elsewhere,
    };
  }

  /** A launch makes no container. */
  async remains(): Promise<string[]> {
    return [];
  }

  async loggedBytes(): Promise<number> {
    return 0;
  }

  /** Ending the client ends nothing inside. */
  remove(tag: string): Promise<void> {
    return this.#signal(tag, 'KILL');
  }
}
