// Any wrapper command. If the wrapper turns out to call Docker, its containers are found by
// the probe's tag or cgroup, inspected and cleaned up like those of the engine backend.
import { basename, join } from 'node:path';
import { expand, mentions } from '../../contract/placeholders.ts';
import { redactWords } from '../../evidence/redact.ts';
import { atPath, byDescriptor, byShell, inInput, PROBE_MOUNT } from '../../probe/delivery.ts';
import { readText } from '../../witnesses/procfs.ts';
import type { Backend, BackendSetting, Delivery, Description, Launched, LaunchRequest } from '../backend.ts';
import { ambientAddress } from '../engine/address.ts';
import { describePrefix } from '../engine/command-line.ts';
import { Containers } from '../engine/containers.ts';
import { spawn } from '../spawn.ts';
import { withModules } from '../wasi/deliveries.ts';

interface CommandDelivery extends Delivery {
  /** The user's command with what this delivery adds to it. */
  command?: string[];
}

/** By their programs. */
const RUNTIMES = new Map([
  ['bwrap', 'bubblewrap'],
  ['firejail', 'firejail'],
  ['srt', 'srt'],
]);

const isBubblewrap = (word: string): boolean => basename(word) === 'bwrap';

export class CommandBackend implements Backend<CommandDelivery> {
  readonly kind = 'command';
  readonly runtime: string;
  readonly changes: string[] = [];
  readonly outputLandsWithCaller = true;
  readonly #setting: BackendSetting;
  readonly #command: string[];
  #containers: Containers | null | undefined;

  constructor(setting: BackendSetting) {
    this.#setting = setting;
    this.#command = mentions(setting.command, 'workload') ? setting.command : [...setting.command, '{workload}'];
    this.runtime = setting.command.map((word) => RUNTIMES.get(basename(word))).find(Boolean) ?? 'command';
  }

  deliveries(): CommandDelivery[] {
    const { probePath, probeFolder, inputKnown } = this.#setting;
    if (probePath) return [atPath(probePath, 'the path that the contract names')];
    const native = [
      ...(inputKnown ? [inInput] : []),
      atPath(join(probeFolder, 'probe'), 'a host path that the sandbox already sees'),
      byDescriptor,
      ...(this.runtime === 'bubblewrap' ? [this.#bubblewrapMount()] : []),
      ...(this.runtime === 'firejail' ? [this.#firejailWhitelist()] : []),
    ];
    return withModules(native, byShell, this.#command, probeFolder);
  }

  // After the user's own mounts, but while the root is still writable.
  #bubblewrapMount(): CommandDelivery {
    const start = this.#command.findIndex(isBubblewrap);
    const ends = ['--remount-ro', '--', '{workload}'];
    const at = this.#command.findIndex((word, index) => index > start && ends.includes(word));
    return {
      ...atPath(`${PROBE_MOUNT}/probe`, 'a read-only mount'),
      changes: [`added a read-only mount of the probe at ${PROBE_MOUNT}`],
      command: this.#command.toSpliced(at, 0, '--ro-bind', this.#setting.probeFolder, PROBE_MOUNT),
    };
  }

  // This hides the rest of the temporary folder, so it is tried only once that has proved to be hidden already.
  #firejailWhitelist(): CommandDelivery {
    const { probeFolder } = this.#setting;
    const after = this.#command.findIndex((word) => basename(word) === 'firejail') + 1;
    return {
      ...atPath(join(probeFolder, 'probe'), 'a whitelisted folder'),
      changes: ["added --whitelist and --read-only for the probe's folder"],
      command: this.#command.toSpliced(after, 0, `--whitelist=${probeFolder}`, `--read-only=${probeFolder}`),
    };
  }

  launch({ delivery, workload, values, environment, descriptors, prefix }: LaunchRequest<CommandDelivery>): Launched {
    const words = expand(delivery.command ?? this.#command, { ...values, workload });
    // Journalled now, in case the wrapper creates a container and the run is killed before it looks.
    const address = this.#containers === undefined && ambientAddress();
    if (address) this.#setting.onEngine(address, false);
    return spawn([...prefix, ...words], { cwd: this.#setting.cwd, environment, descriptors });
  }

  #engine(): Containers | null {
    if (this.#containers === undefined) {
      const address = ambientAddress();
      this.#containers = address && new Containers(address);
    }
    return this.#containers;
  }

  // A wrapper may start an idle container and run the probe in it with `docker exec`. Then only the cgroup tells which.
  saw(tag: string, pid: number, launchedAt: number): void {
    const id = /[0-9a-f]{64}/.exec(readText(`/proc/${pid}/cgroup`) ?? '')?.[0];
    const engine = id && !readText('/proc/self/cgroup')?.includes(id) ? this.#engine() : null;
    if (!id || !engine) return;
    void engine
      .note(tag, id, launchedAt)
      .then((created) => created && this.#setting.onEngine(engine.address, true, id));
  }

  async identify(tag: string): Promise<string[]> {
    return (await this.#engine()?.identify(tag)) ?? [];
  }

  async release(tag: string): Promise<void> {
    await this.#engine()?.release(tag);
  }

  async describe(tag: string, direct: boolean): Promise<Description> {
    const { command } = this.#setting;
    const container = direct
      ? null
      : await this.#engine()
          ?.describe(tag)
          .catch(() => null);
    if (container && this.#containers) this.#setting.onEngine(this.#containers.address, true);
    else this.#containers = null;
    const time = describePrefix(command).timeout;
    return {
      runtime: container?.runtime ?? this.runtime,
      accepted: { command: redactWords(command), ...container?.accepted },
      image: container?.image ?? {},
      versions: container?.versions ?? (await this.#runtimeVersion()),
      limits: time ? { time } : {},
      ...(container && { mounts: container.mounts, ownSession: container.ownSession }),
      existing: /\b(docker|podman|kubectl)( \S+)*? exec\b/.test(command.join(' ')),
    };
  }

  async #runtimeVersion(): Promise<Record<string, string>> {
    const program = this.#setting.command.find((word) => RUNTIMES.has(basename(word)));
    if (!program) return {};
    const { execa } = await import('execa');
    const { stdout } = await execa(program, ['--version'], { cwd: this.#setting.cwd, reject: false, timeout: 10_000 });
    return stdout ? { runtime: stdout.trim().split('\n')[0] ?? '' } : {};
  }

  async remains(tag: string): Promise<string[] | null> {
    const engine = this.#engine();
    return engine ? engine.remains(tag) : [];
  }

  async loggedBytes(tag: string): Promise<number | 'none' | null> {
    const engine = this.#engine();
    return engine ? engine.loggedBytes(tag) : 'none';
  }

  async remove(tag: string): Promise<void> {
    await this.#engine()?.remove(tag);
  }
}
