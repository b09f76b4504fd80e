// `run` of Docker, Podman and Compose: launched with the user's own client and flags, watched through the engine.
import { dirname } from 'node:path';
import { messageOf, UsageError } from '../../base/errors.ts';
import { secretsInVariables } from '../../base/secrets/collect.ts';
import { expand } from '../../contract/placeholders.ts';
import { portsText } from '../../contract/ports.ts';
import { type Launched, spawn } from '../../host/spawn.ts';
import type { Attachment } from '../attachment.ts';
import type { Backend, BackendSetting, Delivery, Description, LaunchRequest } from '../backend.ts';
import { atPath, byShell, PROBE_MOUNT } from '../delivery.ts';
import type { ImageSettings } from './access.ts';
import { adapt, USERS_WORK } from './adapt.ts';
import { mountedBy } from './api/mount-options.ts';
import { openingsIn } from './attachment.ts';
import { commandWords, describePrefix, type EngineCommand, type EngineFlag } from './command-line.ts';
import { prepareService } from './compose.ts';
import { differences } from './copy/differences.ts';
import type { EmptyMounts } from './copy/empty-mounts.ts';
import { Engine } from './engine.ts';
import { inheritedBy } from './inherited.ts';
import { type ContainerPlan, entrypointOf, passesArgumentsOn } from './rehearsal.ts';
import { overruling } from './routing.ts';
import { StandIns } from './stand-ins.ts';

interface EngineDelivery extends Delivery {
  flag?(): EngineFlag;
  overridesEntrypoint?: boolean;
}

const STOOD_IN =
  "replaced each folder of the harness with an empty volume: the engine does not see this machine's files";

const EMPTIED = "replaced each host folder, file and volume with an empty stand-in: they may hold a customer's files";
const NO_IMAGE = /no such image|image not known/i;
const NO_ENGINE = /(cannot|failed to|unable to|error during) connect/i;
const SHUT_OUT = /permission denied while trying to connect/i;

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
  readonly runtime: string;
  readonly changes: string[];
  readonly outputLandsWithCaller = false;
  #command: EngineCommand;
  /** The flags as the user wrote them. */
  readonly #written: EngineFlag[];
  readonly #setting: BackendSetting;
  readonly #standIns: StandIns;
  /** Only for a copy. */
  #empty: EmptyMounts | undefined;
  #opened: Engine | undefined;
  #plan: Promise<ContainerPlan> | undefined;
  #image: ImageSettings | null = null;
  /** The image has a health check, which would run the user's own command. */
  #checksHealth = false;
  hasUnreadSecrets = false;
  /** They keep a reverse proxy from sending production's traffic to our containers. */
  #overruling: EngineFlag[] | undefined;
  #filled: Promise<void> | undefined;
  #elsewhere = false;
  /** The first container was not where it was looked for, so an empty list of containers shows nothing. */
  #lost = false;

  constructor(command: EngineCommand, setting: BackendSetting) {
    const adapted = adapt(command, setting.runId);
    this.runtime = command.program;
    this.#command = adapted.command;
    this.#written = command.flags;
    this.changes = adapted.changes;
    this.#setting = setting;
    this.#standIns = new StandIns(dirname(setting.probeFolder), (name) =>
      this.#engine.record({ kind: 'volume', name }),
    );
  }

  get #engine(): Engine {
    if (!this.#opened) throw new Error('no delivery has been prepared');
    return this.#opened;
  }

  #open(values: Record<string, string>): Promise<ContainerPlan> {
    this.#opened ??= new Engine(this.#command, values, this.#setting);
    const image = this.#engine.expand(this.#command.target);
    const flags = this.#command.flags.map(({ name, value }) => ({ name, value: value && this.#engine.expand(value) }));
    this.#plan ??= this.#command.compose
      ? prepareService(this.#engine, image, flags)
      : this.#emptied(image, flags).then((safe) => ({ image, flags: safe, arguments: [] }));
    return this.#plan;
  }

  /** No container of a copy is ever given the real mounts. */
  async #emptied(image: string, expanded: EngineFlag[]): Promise<EngineFlag[]> {
    if (!this.#setting.sandbox.copy) return expanded;
    this.#empty = new (await import('./copy/empty-mounts.ts')).EmptyMounts(this.#setting);
    const flags = await this.#empty.make(this.#engine, image, this.#command.flags);
    this.#command = { ...this.#command, flags };
    if (flags.some((one, index) => mountedBy(one) && one.value !== expanded[index]?.value)) this.changes.push(EMPTIED);
    return flags.map(({ name, value }) => ({ name, value: value && this.#engine.expand(value) }));
  }

  async #locate(values: Record<string, string>): Promise<void> {
    const { image } = await this.#open(values);
    this.#elsewhere = await this.#engine.isElsewhere(image);
  }

  /** Learns the secrets that the container inherits, and overrules what would route traffic to it. */
  async #readInherited(values: Record<string, string>): Promise<void> {
    if (this.#overruling) return;
    const plan = await this.#open(values);
    const inherited = inheritedBy(plan, await this.#imageOf(plan), this.#setting.folders);
    this.#setting.onSecrets(secretsInVariables(inherited.variables));
    this.hasUnreadSecrets = plan.hasSecretFiles || plan.flags.some(({ name }) => name === 'secret');
    this.#overruling = overruling(inherited, this.changes);
  }

  /** Null until the engine has it. A rehearsal may pull it. */
  async #imageOf({ image }: ContainerPlan): Promise<ImageSettings | null> {
    this.#image ??= await this.#engine.containers.image(image);
    return this.#image;
  }

  /** Throws unless the launch would start the probe, and nothing of the user's in its place. */
  async #rehearse(way: EngineDelivery, values: Record<string, string>): Promise<void> {
    const plan = await this.#open(values);
    const engine = this.#engine;
    const image = await this.#imageOf(plan);
    const command = (workload: string[]): string[] => expand(this.#command.command, { ...values, workload });
    const rehearsal = { engine, setting: this.#setting, plan, image, command };
    // A rehearsal pulls a missing image, whose labels must be read before it gets a network.
    const isKnown = image !== null || plan.flags.some(({ name }) => name === 'rootfs');
    const passes =
      (isKnown && entrypointOf(plan, image)?.length === 0) ||
      (await passesArgumentsOn(rehearsal, way.program(null), way.flag ? [way.flag()] : []));
    const test = (await this.#imageOf(plan))?.Healthcheck?.Test ?? [];
    if (test.length > 1 && !this.#command.compose && !this.#checksHealth) {
      this.#checksHealth = true;
      this.changes.push(`added --no-healthcheck: ${USERS_WORK}`);
    }
    if (!passes)
      throw new Error('the probe did not answer in a rehearsal of the entrypoint, with no network and no data');
  }

  #byMount(): EngineDelivery {
    const { compose } = this.#command;
    return {
      ...atPath(`${PROBE_MOUNT}/probe`, 'a read-only mount'),
      changes: [`added a read-only mount of the probe at ${PROBE_MOUNT}`],
      // Compose has only `--volume`, which would create the folder on the other host. `--mount` fails there by itself.
      prepare: async (values) => {
        await (compose ? this.#locate(values) : this.#open(values));
        if (this.#elsewhere) throw new Error("the engine does not see this machine's files");
      },
      flag: () =>
        compose
          ? { name: 'volume', value: `${this.#setting.probeFolder}:${PROBE_MOUNT}:ro` }
          : { name: 'mount', value: this.#engine.probeMount },
    };
  }

  #byVolume(): EngineDelivery {
    const name = `sandproof-${this.#setting.runId}-probe`;
    return {
      ...atPath(`${PROBE_MOUNT}/probe`, 'a read-only volume'),
      changes: [`added a read-only volume with the probe at ${PROBE_MOUNT}`],
      prepare: async (values) => {
        await this.#locate(values);
        if (!this.#elsewhere) throw new Error('that is only for an engine on another host');
        this.#filled ??= this.#open(values).then(({ image }) => this.#engine.fillVolume(name, image));
        await this.#filled;
      },
      flag: () => ({ name: 'volume', value: `${name}:${PROBE_MOUNT}:ro` }),
    };
  }

  deliveries(): EngineDelivery[] {
    const { probePath } = this.#setting;
    const located = (way: Delivery): EngineDelivery => ({ ...way, prepare: (values) => this.#locate(values) });
    const ways = probePath
      ? [located(atPath(probePath, 'the path that the contract names'))]
      : [this.#byMount(), this.#byVolume(), located(byShell)];
    // Only before the second launch: the first may pull the image, as the user's own would.
    const unlessHopeless = (way: EngineDelivery): EngineDelivery => ({
      ...way,
      prepare: (values) => this.#requireImage(values).then(() => way.prepare?.(values)),
    });
    const rehearsed = (way: EngineDelivery): EngineDelivery => ({
      ...way,
      prepare: async (values) => {
        await way.prepare?.(values);
        await this.#rehearse(way, values);
      },
    });
    return ways
      .flatMap((way) => [rehearsed(way), withoutEntrypoint(way)])
      .map((way, index) => (index === 1 ? unlessHopeless(way) : way))
      .map((way) => ({
        ...way,
        prepare: async (values) => {
          await way.prepare?.(values);
          await this.#readInherited(values);
        },
      }));
  }

  async #requireImage(values: Record<string, string>): Promise<void> {
    const { image } = await this.#open(values);
    const refusal = await this.#engine
      .ask('image', 'inspect', '--format={{.Id}}', '--', image)
      .then(() => '', messageOf);
    if (NO_IMAGE.test(refusal)) throw new UsageError(`The engine has no image ${image}. Pull or build it first.`);
    if (SHUT_OUT.test(refusal))
      throw new UsageError('This user may not use the engine\'s socket. "sandproof doctor" says how to get access.');
    if (NO_ENGINE.test(refusal)) throw new UsageError(`The engine does not answer: ${refusal}`);
  }

  #standingIn(flag: EngineFlag, values: Record<string, string>): EngineFlag {
    const filled = { name: flag.name, value: flag.value && expand([flag.value], values).join(' ') };
    const replaced = this.#standIns.replace(filled);
    if (replaced === filled) return flag;
    if (!this.changes.includes(STOOD_IN)) this.changes.push(STOOD_IN);
    return replaced;
  }

  launch({
    delivery,
    workload,
    values,
    environment,
    descriptors,
    prefix,
    standIn,
  }: LaunchRequest<EngineDelivery>): Launched {
    let flags = [...this.#command.flags, ...(this.#overruling ?? [])];
    if (delivery.overridesEntrypoint) {
      flags = [...flags.filter(({ name }) => name !== 'entrypoint'), { name: 'entrypoint', value: '' }];
    }
    if (standIn) flags = [...flags, { name: 'publish', value: standIn }];
    if (this.#checksHealth) flags = [...flags, { name: 'no-healthcheck', value: null }];
    if (this.#elsewhere) flags = flags.map((flag) => this.#standingIn(flag, values));
    const words = commandWords({ ...this.#command, flags: delivery.flag ? [...flags, delivery.flag()] : flags });
    return spawn([...prefix, ...expand(words, { ...values, workload })], {
      cwd: this.#setting.cwd,
      environment,
      descriptors,
    });
  }

  async engineStopped(): Promise<boolean> {
    return this.#opened?.use.stopped() ?? false;
  }

  identify(tag: string): Promise<string[]> {
    return this.#engine.containers.identify(tag);
  }

  release(tag: string): Promise<void> {
    return this.#engine.containers.release(tag);
  }

  /** With the ports that no launch of ours publishes. `composed` are the service's. */
  #asInProduction(attachment: Attachment, composed: string[]): Attachment {
    const named = this.#written.flatMap(({ name, value }) => {
      if (name === 'publish-all' && value !== 'false') return attachment.ports.map(portsText);
      return name === 'publish' ? this.#engine.expand(value ?? '') : [];
    });
    return {
      ...attachment,
      openings: [...attachment.openings, ...[...named, ...composed].flatMap(openingsIn)],
      boundTo: (tag) => this.#engine.containers.boundTo(tag),
    };
  }

  async describe(tag: string): Promise<Description> {
    const container = await this.#engine.containers.describe(tag);
    this.#lost = !container;
    if (!container) throw new Error('the engine does not list the container');
    this.#engine.record();
    const ports = (await this.#plan)?.ports ?? [];
    const times = [describePrefix(this.#command.prefix).timeout, container.limits.time].filter((time) => time != null);
    const { sandbox, original } = this.#setting;
    const accepted = this.#standIns.restore(this.#empty?.restore(container.accepted) ?? container.accepted);
    const lacking = original ? differences(original, accepted) : [];
    return {
      ...container,
      ...(sandbox.copy && { uncopied: [...new Set([...sandbox.copy.uncopied, ...lacking])] }),
      accepted: { ...accepted, ...(ports.length > 0 && { Ports: ports }) },
      mounts: container.mounts?.map((mount) => this.#standIns.announce(this.#empty?.announce(mount) ?? mount)),
      limits: { ...container.limits, ...(times.length > 0 && { time: Math.min(...times) }) },
      attachment: container.attachment && this.#asInProduction(container.attachment, ports),
      existing: false,
      throwaway: true,
      ...(this.#command.prefix.length === 0 && { unwrapped: true }),
      elsewhere: this.#elsewhere,
    };
  }

  async remains(tag: string): Promise<string[] | null> {
    return this.#lost ? null : this.#engine.containers.remains(tag);
  }

  async objects(tag?: string): Promise<string[]> {
    // Those that stand in for the run's folders are the harness's to remove.
    return (await this.#engine.containers.objects(tag)).filter(
      (one) => !(this.#elsewhere && one.includes('sandproof-')),
    );
  }

  changed(tag: string): Promise<string[]> {
    return this.#engine.containers.changed(tag);
  }

  loggedBytes(tag: string): Promise<number | null> {
    return this.#engine.containers.loggedBytes(tag);
  }

  async remove(tag: string): Promise<void> {
    await this.#engine.containers.remove(tag);
  }
}
