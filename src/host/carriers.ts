// Where the host cannot see the probe's own processes, it may see those that carry them: a hypervisor, a
// kernel in user space, or a WebAssembly runtime. When they are gone, so is everything inside.
import { now } from '../base/time.ts';
import { type ProcessWatch, withDescendants } from './process-watch.ts';
import { cpuTimeOf, type HostProcess, isAlive, listPids, readProcess, readText } from './procfs.ts';

/**
 * How a launch's carriers are told from other processes: by their container, or by name below the launcher or below the
 * process that keeps a service's workers. A `silent` one hands back no reply until the job is over.
 */
export type CarrierSearch = { silent?: boolean } & (
  | { by: 'container' }
  | { by: 'launcher'; names: string[] }
  | { by: 'service'; names: string[]; keeper: number; startedByRun: boolean }
);

export const everyProcess = (): HostProcess[] => listPids().flatMap((pid) => readProcess(pid) ?? []);

const SAMPLE_MS = 150;

/** A service's workers outlive every job. One carries a job until its reply, and after that for as long as it keeps working. */
export class Workers {
  readonly #find: () => HostProcess[];
  readonly #hasReplied: () => boolean;
  #sample: { at: number; used: Map<number, number>; busy: HostProcess[] } | undefined;

  constructor({ keeper, names }: CarrierSearch & { by: 'service' }, hasReplied: () => boolean) {
    this.#hasReplied = hasReplied;
    this.#find = () => {
      const all = everyProcess();
      const roots = all.filter(({ pid }) => pid === keeper);
      return withDescendants(roots, all).filter(({ name }) => names.includes(name));
    };
  }

  living(): HostProcess[] {
    if (!this.#hasReplied()) return this.#find();
    const last = this.#sample;
    if (last && now() - last.at < SAMPLE_MS) return last.busy;
    const workers = this.#find();
    const used = new Map(workers.map(({ pid }) => [pid, cpuTimeOf(pid) ?? 0]));
    const isBusy = ({ pid }: HostProcess): boolean =>
      !last || (used.get(pid) ?? 0) - (last.used.get(pid) ?? Number.POSITIVE_INFINITY) > (now() - last.at) / 6;
    this.#sample = { at: now(), used, busy: workers.filter(isBusy) };
    return this.#sample.busy;
  }
}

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
export class CarrierTracker {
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
