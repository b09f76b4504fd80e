// The containers of a run, known by the probe's mark in their command.
import { markOf } from '../../probe/protocol.ts';
import { until } from '../../time.ts';
import type { Description, EngineAddress } from '../backend.ts';
import { acceptedView, logLimit } from './accepted.ts';
import type { EngineAccess } from './access.ts';

async function connect(address: EngineAddress): Promise<EngineAccess> {
  if ('socket' in address) return (await import('./socket-access.ts')).socketAccess(address.socket);
  return (await import('./client-access.ts')).clientAccess(address.client, address.environment);
}

export class Containers {
  readonly address: EngineAddress;
  readonly #access: Promise<EngineAccess>;

  constructor(address: EngineAddress) {
    this.address = address;
    this.#access = connect(address);
  }

  /** `tag` may also be a run's id, for all of its launches. */
  async #find(tag: string): Promise<string[]> {
    const all = await (await this.#access).list();
    return all.filter(({ command }) => command.includes(markOf(tag))).map(({ id }) => id);
  }

  async describe(tag: string): Promise<Omit<Description, 'existing'> | null> {
    const engine = await this.#access;
    const [[id], version] = await Promise.all([this.#find(tag), engine.version()]);
    if (!id) return null;
    const container = await engine.inspect(id);
    const output = logLimit(container);
    return {
      runtime: 'docker',
      accepted: acceptedView(container),
      image: { name: container.Config.Image ?? null, digest: container.Image },
      versions: { engine: version },
      limits: output ? { output } : {},
    };
  }

  remains(tag: string): Promise<string[] | null> {
    return this.#find(tag).then(
      (ids) => ids.map((id) => `container ${id.slice(0, 12)}`),
      () => null,
    );
  }

  async loggedBytes(tag: string): Promise<number | null> {
    try {
      const engine = await this.#access;
      const [id] = await this.#find(tag);
      if (!id) return null;
      const driver = (await engine.inspect(id)).HostConfig.LogConfig?.Type ?? '';
      if (driver === 'none') return 0;
      // Other drivers send the log elsewhere, and what the engine reads back is only its cache.
      return ['json-file', 'local', 'k8s-file', 'journald'].includes(driver) ? await engine.logSize(id) : null;
    } catch {
      return null;
    }
  }

  /** Removes them, and throws if one stays. The engine may be removing the same container itself. */
  async remove(tag: string): Promise<string[]> {
    const engine = await this.#access;
    const removed = new Set<string>();
    const gone = async (): Promise<boolean> => {
      const ids = await this.#find(tag);
      for (const id of ids) removed.add(id.slice(0, 12));
      await Promise.allSettled(ids.map((id) => engine.remove(id)));
      return ids.length === 0;
    };
    if (!(await until(gone, 10_000, 30))) throw new Error(`could not remove container ${[...removed].join(', ')}`);
    return [...removed];
  }
}
