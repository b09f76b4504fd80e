// The containers of a run, known by the probe's mark in their command.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { keysOf, listOf } from '../../base/json.ts';
import { secretsInVariables } from '../../base/secrets/collect.ts';
import { until } from '../../base/time.ts';
import type { Swept } from '../../host/sweep.ts';
import { markOf } from '../../probe/protocol.ts';
import type { BackendSetting, Description } from '../backend.ts';
import { acceptedView, defaultProcesses, logLimit, logPath } from './accepted.ts';
import {
  type EngineAccess,
  type EngineObject,
  type Entered,
  type ImageSettings,
  type Inspection,
  isPodmans,
  type NamedObject,
} from './access.ts';
import type { EngineAddress } from './address.ts';
import { attachmentOf, bindingsOf } from './attachment.ts';
import { withJobFolders } from './copy/per-job.ts';
import { devicesOf } from './devices.ts';
import { announcedMounts } from './mounts.ts';
import { networksOf } from './networks.ts';
import { discardObjects, signalInside } from './objects.ts';

export type Described = Omit<Description, 'existing'>;

async function connect(address: EngineAddress): Promise<EngineAccess> {
  // Lets the first launch go ahead, so that the library loads while its container starts.
  await nextTurn();
  if ('socket' in address) return (await import('./socket-access.ts')).socketAccess(address.socket);
  return (await import('./client-access.ts')).clientAccess(address);
}

export class Containers {
  readonly address: EngineAddress;
  readonly #access: Promise<EngineAccess>;
  readonly #onSecrets: BackendSetting['onSecrets'] | undefined;
  readonly #since = Date.now();
  #version: Promise<string> | undefined;

  /** By launch: the container that its probe was seen in, and whether the launch created it. */
  readonly #seen = new Map<string, { id: string; created: Promise<boolean> }>();

  constructor(address: EngineAddress, onSecrets?: BackendSetting['onSecrets']) {
    this.#onSecrets = onSecrets;
    this.address = address;
    this.#access = connect(address);
  }

  note(tag: string, id: string, launchedAt: number): Promise<boolean> {
    const created = this.#access
      .then((engine) => engine.inspect(id))
      .then(
        ({ Created }) => Date.parse(Created) >= launchedAt - 1,
        () => false,
      );
    this.#seen.set(tag, { id, created });
    return created;
  }

  /** `tag` may also be a run's id, for all of its launches. `others` are included if they exist. */
  async #find(tag: string, others: string[] = []): Promise<string[]> {
    const all = await (await this.#access).list();
    return all.filter(({ id, command }) => command.includes(markOf(tag)) || others.includes(id)).map(({ id }) => id);
  }

  /** None if the engine cannot be asked. */
  identify(tag: string): Promise<string[]> {
    return this.#find(tag).catch(() => []);
  }

  async inspect(id: string): Promise<Inspection> {
    return (await this.#access).inspect(id);
  }

  /** Null if the engine does not have it, or cannot be asked. */
  image(name: string): Promise<ImageSettings | null> {
    return this.#access.then((engine) => engine.image(name)).catch(() => null);
  }

  async names(kind: NamedObject['kind']): Promise<string[]> {
    return (await this.#access).names(kind);
  }

  async release(tag: string): Promise<void> {
    const engine = await this.#access;
    await Promise.allSettled((await this.identify(tag)).map((id) => engine.signal(id, 'SIGUSR1')));
  }

  async signalInside(place: Entered, tag: string, signal: 'USR1' | 'KILL'): Promise<void> {
    await signalInside(await this.#access, place, tag, signal);
  }

  /** It is asked once, unless that fails. */
  version(): Promise<string> {
    this.#version ??= this.#access.then((engine) => engine.version());
    this.#version.catch(() => (this.#version = undefined));
    return this.#version;
  }

  async describe(tag: string): Promise<Described | null> {
    const seen = this.#seen.get(tag);
    const [[id]] = await Promise.all([this.#find(tag, [seen?.id ?? '']), this.version()]);
    return id ? this.describeOne(await this.inspect(id), id === seen?.id && !(await seen.created)) : null;
  }

  /** Nothing in an `existing` container was made for the launch. */
  async describeOne(container: Inspection, existing: boolean): Promise<Described> {
    const { LogConfig, Privileged, DeviceCgroupRules } = container.HostConfig;
    this.#onSecrets?.(secretsInVariables(container.Config.Env ?? []));
    // Now, since a service removes a job's folder when the job ends.
    const inspected = withJobFolders(container);
    const [image, { networks, made }, attachment] = await Promise.all([
      this.image(container.Image),
      networksOf(await this.#access, container, this.#since),
      attachmentOf(await this.#access, container, this.#since, await this.version()),
    ]);
    const output = logLimit(container);
    const time = Number(container.Config.Timeout ?? 0) * 1000;
    const isPodman = isPodmans(container);
    return {
      runtime: isPodman ? 'podman' : 'docker',
      accepted: { ...acceptedView(container, image), ...(keysOf(networks).length > 0 && { Networks: networks }) },
      madeForJob: made,
      composeFiles: container.Config.Labels?.['com.docker.compose.project.config_files']?.split(','),
      image: { name: container.Config.Image ?? null, digest: container.Image.replace(/^(?=\w{64}$)/, 'sha256:') },
      versions: { engine: await this.version() },
      limits: { ...(output && { output }), ...(time > 0 && { time }) },
      // Podman's conmon sets a timer that GLib rounds to a whole second.
      ...(time > 0 && { timerSlack: 1000 }),
      slowToEnd: isPodman,
      defaultProcesses: defaultProcesses(container),
      logPath: existing ? undefined : logPath(container),
      unboundedLog: !existing && !output && ['json-file', 'k8s-file'].includes(LogConfig?.Type ?? ''),
      confinesDevices: !Privileged && listOf(DeviceCgroupRules ?? null).length === 0,
      devices: devicesOf(container),
      ownSession: true,
      inspected: () => inspected,
      attachment,
      mounts: announcedMounts(container, existing),
    };
  }

  /** The host's addresses on which the launch's ports are published. */
  async boundTo(tag: string): Promise<string[]> {
    const containers = await Promise.all((await this.#find(tag)).map((id) => this.inspect(id)));
    return containers.flatMap(bindingsOf).flatMap(({ address }) => address ?? []);
  }

  async remains(tag: string): Promise<string[] | null> {
    const seen = this.#seen.get(tag);
    return this.#find(tag, seen && (await seen.created) ? [seen.id] : []).then(
      (ids) => ids.map((id) => `container ${id.slice(0, 12)}`),
      () => null,
    );
  }

  async objects(tag?: string): Promise<string[]> {
    const named = (kind: string, names: string[]): string[] => names.map((name) => `${kind} ${name}`);
    if (tag === undefined) {
      const kinds = (['volume', 'network'] as const).map(async (kind) => named(kind, await this.names(kind)));
      return (await Promise.all(kinds)).flat();
    }
    const ids = await this.#find(tag, [this.#seen.get(tag)?.id ?? '']);
    return (await Promise.all(ids.map((id) => this.inspect(id)))).flatMap(({ Mounts, NetworkSettings }) => [
      ...named('volume', Mounts?.flatMap(({ Name }) => Name || []) ?? []),
      ...named('network', Object.keys(NetworkSettings?.Networks ?? {})),
    ]);
  }

  async changed(tag: string): Promise<string[]> {
    const [id] = await this.#find(tag);
    return id ? (await this.#access).changed(id) : [];
  }

  async loggedBytes(tag: string): Promise<number | null> {
    try {
      const engine = await this.#access;
      const [id] = await this.#find(tag);
      // The output of `docker exec` is not logged.
      if (!id) return (await this.#find(tag, [this.#seen.get(tag)?.id ?? ''])).length > 0 ? 0 : null;
      const driver = (await engine.inspect(id)).HostConfig.LogConfig?.Type ?? '';
      if (driver === 'none') return 0;
      // Other drivers send the log elsewhere, and what the engine reads back is only its cache.
      return ['json-file', 'local', 'k8s-file', 'journald'].includes(driver) ? await engine.logSize(id) : null;
    } catch {
      return null;
    }
  }

  /** Call it once the run's containers are gone. */
  async discard(runId: string, objects: EngineObject[]): Promise<Swept> {
    return discardObjects(await this.#access, runId, objects);
  }

  /** Removes them, and throws if one stays. The engine may be removing the same container itself. */
  async remove(tag: string, others: string[] = []): Promise<string[]> {
    const engine = await this.#access;
    const removed = new Set<string>();
    const gone = async (): Promise<boolean> => {
      const ids = await this.#find(tag, others);
      for (const id of ids) removed.add(id.slice(0, 12));
      await Promise.allSettled(ids.map((id) => engine.remove(id)));
      return ids.length === 0;
    };
    if (!(await until(gone, 10_000, 30))) throw new Error(`could not remove container ${[...removed].join(', ')}`);
    return [...removed];
  }
}
