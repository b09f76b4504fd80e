// Finds a run's processes from outside: probes by their name, launchers by the mark in their arguments.
import { markOf } from '../probe/protocol.ts';
import { type HostProcess, listPids, readProcess, readText } from './procfs.ts';

export interface ProbeProcess extends HostProcess {
  role: string;
}

export function withDescendants(roots: HostProcess[], among: HostProcess[]): HostProcess[] {
  const family = new Map(roots.map((member) => [member.pid, member]));
  for (const member of family.values()) {
    for (const child of among) if (child.parent === member.pid) family.set(child.pid, child);
  }
  return [...family.values()];
}

export class ProcessWatch {
  #earlier: Set<number>;

  /** Processes that exist now are never looked at again, unless `everything` is set. */
  constructor(everything = false) {
    this.#earlier = new Set(everything ? [] : listPids());
  }

  /** Processes that were there before the run. */
  earlier(): number[] {
    return [...this.#earlier];
  }

  started(): HostProcess[] {
    const pids = listPids();
    this.#earlier = new Set(pids.filter((pid) => this.#earlier.has(pid)));
    return pids.flatMap((pid) => (this.#earlier.has(pid) ? null : readProcess(pid)) ?? []);
  }

  /** `tag` may also be a run's id, for all of its launches. */
  probes(tag: string): ProbeProcess[] {
    const named = this.started().filter(({ name }) => name.length === 15 && name.startsWith(`sp${tag}`));
    return named.map((probe) => ({ ...probe, role: probe.name.slice(-1) }));
  }

  /** Probes, and the wrappers that were handed their command line. */
  marked(tag: string, among: HostProcess[] = this.started()): HostProcess[] {
    return among.filter(({ pid }) => readText(`/proc/${pid}/cmdline`)?.includes(markOf(tag)));
  }

  /** The marked processes and everything that descends from them. */
  family(tag: string): HostProcess[] {
    const started = this.started();
    return withDescendants(this.marked(tag, started), started);
  }

  inSession(leader: number): HostProcess[] {
    return this.started().filter(({ session }) => session === leader);
  }
}
