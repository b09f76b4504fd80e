// Any wrapper command. If it turns out to call an engine, its containers are watched and cleaned up too.
import { basename, join } from 'node:path';
import { expand, mentions } from '../../contract/placeholders.ts';
import { type Launched, spawn } from '../../host/spawn.ts';
import { recordedWords } from '../../report/hidden-words.ts';
import type {
  Backend,
  BackendKind,
  BackendSetting,
  Delivery,
  Description,
  LaunchRequest,
  Sighted,
} from '../backend.ts';
import { atPath, byDescriptor, byShellInOneWord, inInput, PROBE_MOUNT } from '../delivery.ts';
import { describePrefix } from '../engine/command-line.ts';
import { codeFile, sourceDeliveries } from '../source/deliveries.ts';
import { withModules } from '../wasi/deliveries.ts';
import { COMMAND_SETTINGS } from './settings.ts';
import { WrappedEngine } from './wrapped-engine.ts';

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
  readonly #engine: WrappedEngine;

  constructor(setting: BackendSetting) {
    this.#setting = setting;
    this.#engine = new WrappedEngine(setting);
    const places = ['workload', ...(setting.sandbox.language ? ['code', 'code.file'] : [])];
    this.#command = places.some((name) => mentions(setting.command, name))
      ? setting.command
      : [...setting.command, '{workload}'];
    this.runtime = setting.command.map((word) => RUNTIMES.get(basename(word))).find(Boolean) ?? 'command';
  }

  deliveries(): CommandDelivery[] {
    const { probePath, probeFolder, inputKnown, sandbox } = this.#setting;
    if (sandbox.language) return sourceDeliveries(sandbox.language, this.#setting.native);
    if (probePath) return [atPath(probePath, 'the path that the contract names')];
    const native = [
      ...(inputKnown ? [inInput] : []),
      atPath(join(probeFolder, 'probe'), 'a host path that the sandbox already sees'),
      byDescriptor,
      ...(this.runtime === 'bubblewrap' ? [this.#bubblewrapMount()] : []),
      ...(this.runtime === 'firejail' ? [this.#firejailWhitelist()] : []),
    ];
    return withModules(native, byShellInOneWord, this.#command, probeFolder);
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

  launch(request: LaunchRequest<CommandDelivery>): Launched {
    const { delivery, workload, values, environment, descriptors, prefix } = request;
    const { sandbox, probeFolder } = this.#setting;
    const file =
      sandbox.language && mentions(this.#command, 'code.file') && codeFile(probeFolder, sandbox.language, request);
    const code = { ...(sandbox.language && { code: workload }), ...(file && { 'code.file': file }) };
    const words = expand(delivery.command ?? this.#command, { ...values, ...code, workload });
    this.#engine.expect();
    return spawn([...prefix, ...words], { cwd: this.#setting.cwd, environment, descriptors });
  }

  saw(tag: string, pid: number, launchedAt: number): void {
    this.#engine.saw(tag, pid, launchedAt);
  }

  engineStopped(): Promise<boolean> {
    return this.#engine.use.stopped();
  }

  async identify(tag: string): Promise<string[]> {
    return (await this.#engine.containers?.identify(tag)) ?? [];
  }

  async release(tag: string): Promise<void> {
    await this.#engine.containers?.release(tag);
  }

  async describe(tag: string, seen: Sighted): Promise<Description> {
    const { command } = this.#setting;
    const existing = /\b(docker|podman|kubectl)( \S+)*? exec\b/.test(command.join(' '));
    const container = await this.#engine.describe(tag, { ...seen, existing: existing || seen.existing });
    const time = describePrefix(command).timeout;
    return {
      ...container,
      runtime: container?.runtime ?? this.runtime,
      accepted: { command: recordedWords(command, this.#setting.folders), ...container?.accepted },
      image: container?.image ?? {},
      versions: container?.versions ?? (await this.#runtimeVersion()),
      limits: time ? { time } : {},
      existing,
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
    return this.#engine.unknown ? null : (this.#engine.containers?.remains(tag) ?? []);
  }

  async objects(tag?: string): Promise<string[]> {
    return this.#engine.containers?.objects(tag) ?? [];
  }

  async loggedBytes(tag: string): Promise<number | 'none' | null> {
    return this.#engine.unknown ? null : (this.#engine.containers?.loggedBytes(tag) ?? 'none');
  }

  async remove(tag: string): Promise<void> {
    await this.#engine.containers?.remove(tag);
  }
}

export const COMMAND: BackendKind = {
  names: ['command'],
  create: (setting) => new CommandBackend(setting),
  settings: COMMAND_SETTINGS,
};
