// `docker run` and `podman run`: launched with the user's own client and flags, watched through the engine.
import { expand } from '../../contract/placeholders.ts';
import { atPath, byShell, PROBE_MOUNT } from '../../probe/delivery.ts';
import type { Backend, BackendSetting, Delivery, Description, Launched, LaunchRequest } from '../backend.ts';
import { spawn } from '../spawn.ts';
import { adapt } from './adapt.ts';
import { engineAddress } from './address.ts';
import { describePrefix, type EngineCommand, flagWords } from './command-line.ts';
import { Containers } from './containers.ts';

interface EngineDelivery extends Delivery {
  flags?: EngineCommand['flags'];
  overridesEntrypoint?: boolean;
}

function withoutEntrypoint(delivery: EngineDelivery): EngineDelivery {
  return {
    ...delivery,
    name: `${delivery.name}, without the entrypoint`,
    changes: [
      ...delivery.changes,
      'overrode the entrypoint, which did not run the probe: whatever it sets up was not tested',
    ],
    overridesEntrypoint: true,
  };
}

export class EngineBackend implements Backend<EngineDelivery> {
  readonly kind = 'engine';
  readonly runtime = 'docker';
  readonly changes: string[];
  readonly outputLandsWithCaller = false;
  readonly #command: EngineCommand;
  readonly #setting: BackendSetting;
  #containers: Containers | undefined;

  constructor(command: EngineCommand, setting: BackendSetting) {
    const adapted = adapt(command, setting.runId);
    this.#command = adapted.command;
    this.changes = adapted.changes;
    this.#setting = setting;
  }

  deliveries(): EngineDelivery[] {
    const { probePath, probeFolder } = this.#setting;
    const mounted: EngineDelivery = {
      ...atPath(`${PROBE_MOUNT}/probe`, 'a read-only mount'),
      changes: [`added a read-only mount of the probe at ${PROBE_MOUNT}`],
      flags: [{ name: 'mount', value: `type=bind,source=${probeFolder},target=${PROBE_MOUNT},readonly` }],
    };
    const ways = probePath ? [atPath(probePath, 'the path that the contract names')] : [mounted, byShell];
    return ways.flatMap((way) => [way, withoutEntrypoint(way)]);
  }

  #engine(): Containers {
    if (!this.#containers) {
      const address = engineAddress(this.#command);
      this.#setting.onEngine(address, false);
      this.#containers = new Containers(address);
    }
    return this.#containers;
  }

  launch({ delivery, workload, values, environment, descriptors, prefix }: LaunchRequest<EngineDelivery>): Launched {
    const command = this.#command;
    const own = delivery.overridesEntrypoint
      ? [...command.flags.filter(({ name }) => name !== 'entrypoint'), { name: 'entrypoint', value: '' }]
      : command.flags;
    const flags = flagWords([...own, ...(delivery.flags ?? [])]);
    const words = [...command.prefix, ...command.client, ...command.verb, ...flags, command.image, ...command.command];
    this.#engine();
    return spawn([...prefix, ...expand(words, { ...values, workload })], {
      cwd: this.#setting.cwd,
      environment,
      descriptors,
    });
  }

  identify(tag: string): Promise<string[]> {
    return this.#engine().identify(tag);
  }

  async describe(tag: string): Promise<Description> {
    const container = await this.#engine().describe(tag);
    if (!container) throw new Error('the engine does not list the container');
    this.#setting.onEngine(this.#engine().address, true);
    const time = describePrefix(this.#command.prefix).timeout;
    return { ...container, limits: { ...container.limits, ...(time ? { time } : {}) }, existing: false };
  }

  remains(tag: string): Promise<string[] | null> {
    return this.#engine().remains(tag);
  }

  loggedBytes(tag: string): Promise<number | null> {
    return this.#engine().loggedBytes(tag);
  }

  async remove(tag: string): Promise<void> {
    await this.#engine().remove(tag);
  }
}
