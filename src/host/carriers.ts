// Where the host cannot see the probe's own processes, it may see those that carry them: a hypervisor, a
// kernel in user space, or a WebAssembly runtime. When they are gone, so is everything inside.
import { type ProcessWatch, withDescendants } from './process-watch.ts';
import { type HostProcess, isAlive, readText } from './procfs.ts';

/** How a launch's carriers are told from other processes: by their container, or by name below the launcher. */
export type Carriage = { by: 'container' } | { by: 'launcher'; names: string[] };

export function inContainers(watch: ProcessWatch, ids: string[]): HostProcess[] {
  if (ids.length === 0) return [];
  return watch.started().filter(({ pid }) => {
    const groups = readText(`/proc/${pid}/cgroup`) ?? '';
    return ids.some((id) => groups.includes(id));
  });
}

/** The launcher and whatever it has started. */
export function belowLauncher(watch: ProcessWatch, launcher: number | null): HostProcess[] {
  if (launcher === null) return [];
  const started = watch.started();
  const below = withDescendants(
    started.filter(({ pid }) => pid === launcher),
    started,
  );
  return started.filter((one) => one.session === launcher || below.includes(one));
}

/** Remembers every carrier that it has seen, since one that outlives its launcher no longer descends from it. */
export class Carriers {
  readonly #find: () => HostProcess[];
  readonly #seen = new Map<number, HostProcess>();

  constructor(find: () => HostProcess[]) {
    this.#find = find;
  }

  living(): HostProcess[] {
    for (const carrier of this.#find()) this.#seen.set(carrier.pid, carrier);
    return [...this.#seen.values()].filter(isAlive);
  }
}
