// The engine behind a wrapper, if there is one. Its containers are found by the probe's tag or cgroup.
import { readText } from '../../host/procfs.ts';
import type { BackendSetting, Sighted } from '../backend.ts';
import { ambientAddress, clientFor } from '../engine/address.ts';
import { Containers, type Described } from '../engine/containers.ts';
import type { EngineEntry } from '../engine/entry.ts';
import { EngineUse } from '../engine/use.ts';

interface Sighting {
  id: string;
  podman: boolean;
  launchedAt: number;
}

export class WrappedEngine {
  readonly use: EngineUse;
  readonly #onSecrets: BackendSetting['onSecrets'];
  #expected: EngineEntry | undefined;
  /** Null once it is known that there is none to ask. */
  #containers: Containers | null | undefined;
  /** By launch: the container that its probe's cgroup names. */
  readonly #seen = new Map<string, Sighting>();
  /** The probe ran in a container of an engine that cannot be asked, so nothing shows what is left of it. */
  unknown = false;

  constructor(setting: BackendSetting) {
    this.use = new EngineUse(setting);
    this.#onSecrets = setting.onSecrets;
  }

  get containers(): Containers | null {
    if (this.#containers === undefined) {
      const address = ambientAddress();
      this.#containers = address && new Containers(address, this.#onSecrets);
    }
    return this.#containers;
  }

  /** Journals it, in case the wrapper creates a container and the run is killed before it looks. */
  expect(): void {
    const address = this.#containers === undefined && ambientAddress();
    if (!address || this.#expected) return;
    this.#expected = { address, used: false };
    this.use.record(this.#expected);
  }

  // A wrapper may start an idle container and run the probe in it with `exec`. Then only the cgroup tells which.
  /** Whether the probe is in a container. */
  saw(tag: string, pid: number, launchedAt: number): boolean {
    const [, podman, id] = /(libpod-)?([0-9a-f]{64})/.exec(readText(`/proc/${pid}/cgroup`) ?? '') ?? [];
    if (!id || readText('/proc/self/cgroup')?.includes(id)) return false;
    this.#seen.set(tag, { id, podman: Boolean(podman), launchedAt });
    this.#note(this.containers, tag);
    return true;
  }

  #note(engine: Containers | null, tag: string): void {
    const seen = this.#seen.get(tag);
    if (!engine || !seen) return;
    void engine
      .note(tag, seen.id, seen.launchedAt)
      .then((created) => created && this.use.record({ address: engine.address, used: true, container: seen.id }));
  }

  /** Settles which engine it is. Only Docker's word becomes part of the configuration. */
  async describe(tag: string, { direct, existing }: Sighted): Promise<Described | null> {
    if (direct && this.#expected) this.#expected.used = null;
    const seen = direct ? undefined : this.#seen.get(tag);
    const ask = async (engine: Containers | null): Promise<Described | null> => {
      const described = (await engine?.describe(tag).catch(() => null)) ?? null;
      this.#containers = described && engine;
      if (this.#containers) this.use.record({ address: this.#containers.address, used: true });
      return described;
    };
    const described = await ask(direct ? null : this.containers);
    if (!described && seen?.podman) {
      const podman = new Containers(clientFor('podman'), this.#onSecrets);
      this.#note(podman, tag);
      await ask(podman);
    }
    this.unknown = !this.#containers && !existing && seen !== undefined;
    return described;
  }
}
