// The engine that a command line calls, and what a run makes in it besides the containers of its launches.
import { randomBytes } from 'node:crypto';
import { expand } from '../../contract/placeholders.ts';
import { markOf } from '../../probe/protocol.ts';
import type { BackendSetting } from '../backend.ts';
import { PROBE_MOUNT } from '../delivery.ts';
import type { EngineObject, SharedFolder } from './access.ts';
import type { Client } from './address.ts';
import { clientOf, engineAddress } from './address.ts';
import type { EngineCommand } from './command-line.ts';
import { withoutSupervisor } from './command-line-prefix.ts';
import { Containers } from './containers.ts';
import { EngineUse } from './use.ts';

type Setting = Pick<BackendSetting, 'runId' | 'journal' | 'signal' | 'cwd' | 'probeFolder'> &
  Partial<Pick<BackendSetting, 'onSecrets'>>;

export class Engine {
  readonly containers: Containers;
  readonly use: EngineUse;
  readonly client: Client;
  readonly program: EngineCommand['program'];
  readonly #command: EngineCommand;
  readonly #values: Record<string, string>;
  readonly #setting: Setting;
  #elsewhere: Promise<boolean> | undefined;

  /** `values` are the placeholders of the first launch. */
  constructor(command: EngineCommand, values: Record<string, string>, setting: Setting) {
    this.#command = command;
    this.program = command.program;
    this.#values = values;
    this.#setting = setting;
    this.client = clientOf(command, values);
    const address = engineAddress(command, this.client);
    this.use = new EngineUse(setting);
    this.use.record({ address, used: false });
    this.use.watch(address);
    this.containers = new Containers(address, setting.onSecrets);
    // While the first container starts.
    if ('socket' in address) void this.containers.version();
  }

  /** Says that the run has something there, and journals an object before it is made. */
  record(object?: EngineObject, folder?: SharedFolder): void {
    this.use.record({
      address: this.containers.address,
      used: true,
      ...(object && { object }),
      ...(folder && { folder }),
    });
  }

  expand(word: string): string {
    return expand([word], this.#values).join(' ');
  }

  /** The engine's client, behind whatever the user has put before it. */
  get caller(): string[] {
    return expand([...this.#command.prefix, ...this.#command.client], this.#values);
  }

  async ask(...args: string[]): Promise<string> {
    return (await (await import('./client.ts')).askClient(this.client, args)).stdout;
  }

  async askCompose(...args: string[]): Promise<{ stdout: string; stderr: string }> {
    const { prefix, compose } = this.#command;
    const client = {
      ...this.client,
      client: expand([...withoutSupervisor(prefix), ...(compose ?? [])], this.#values),
    };
    return (await import('./client.ts')).askClient(client, args, this.#setting.cwd);
  }

  /** A container that never starts. It has the run's mark, so the sweep finds it. */
  async withIdle(image: string, mount: string[], use?: (name: string) => Promise<unknown>): Promise<void> {
    const { runId } = this.#setting;
    const name = `sandproof-${runId}-idle-${randomBytes(3).toString('hex')}`;
    const flags = [`--name=${name}`, `--label=sandproof.run=${runId}`, '--network=none', '--entrypoint=', ...mount];
    await this.ask('create', ...flags, '--', image, 'idle', markOf(`${runId}fffd`));
    try {
      this.record();
      await use?.(name);
    } finally {
      await this.ask('rm', '--volumes', name);
    }
  }

  /** Unlike `--volume`, this is refused for a source that does not exist, and creates none. */
  get probeMount(): string {
    return `type=bind,source=${this.#setting.probeFolder},target=${PROBE_MOUNT},readonly`;
  }

  /** True if the engine takes a container, but not one that mounts a folder of ours. */
  isElsewhere(image: string): Promise<boolean> {
    const takes = (mount: string[]): Promise<boolean> =>
      this.withIdle(image, mount).then(
        () => true,
        () => false,
      );
    this.#elsewhere ??= takes([`--mount=${this.probeMount}`]).then((seen) => !seen && takes([]));
    return this.#elsewhere;
  }

  async fillVolume(name: string, image: string): Promise<void> {
    const { runId, probeFolder } = this.#setting;
    this.record({ kind: 'volume', name });
    await this.ask('volume', 'create', `--label=sandproof.run=${runId}`, name);
    await this.withIdle(image, [`--volume=${name}:${PROBE_MOUNT}`], (idle) =>
      this.ask('cp', `${probeFolder}/probe`, `${idle}:${PROBE_MOUNT}/probe`),
    );
  }
}
