// What was running before the run, in a sandbox or under its limits. Whatever the run takes there, it takes from them.

import { MIB } from '../contract/units.ts';
import { foldersOf, roomIn } from './cgroups.ts';
import { type HostProcess, hostMounts, isAlive, listPids, namespaceOf, readProcess, readText } from './procfs.ts';

/** How much more their limits allow. */
export interface Headroom {
  processes: number;
  memory: number;
}

/** An engine needs about six threads to start one process in a container. */
const FOR_ONE_JOB: Headroom = { processes: 10, memory: 16 * MIB };

/** A mount's id is unique to its namespace, and unlike the namespace's own it is open to any reader. */
const firstMount = (pid: number | 'self'): string | undefined => readText(`/proc/${pid}/mountinfo`)?.split(' ', 1)[0];

/** Those that share the process's mounts, unless these are simply the runner's. */
function sharingMounts(pid: number, among: number[]): number[] {
  const [group, mounts, namespace] = [readText(`/proc/${pid}/cgroup`), firstMount(pid), namespaceOf(pid, 'mnt')];
  if (!mounts || mounts === firstMount('self')) return [];
  return among.filter((other) =>
    namespace
      ? namespaceOf(other, 'mnt') === namespace
      : readText(`/proc/${other}/cgroup`) === group && firstMount(other) === mounts,
  );
}

/** The process's groups that have a limit and hold one of the others. The runner's own are the machine's affair. */
function sharedGroups(pid: number, controller: 'pids' | 'memory', others: number[]): string[] {
  const mounts = hostMounts();
  const inherited = foldersOf('self', controller, mounts);
  return foldersOf(pid, controller, mounts).filter(
    (folder) =>
      !inherited.includes(folder) &&
      Number.isFinite(roomIn([folder], controller)) &&
      others.some((other) => foldersOf(other, controller, mounts).includes(folder)),
  );
}

const statusField = (pid: number, name: string): number =>
  Number(new RegExp(`^${name}:\\t(\\d+)`, 'm').exec(readText(`/proc/${pid}/status`) ?? '')?.[1]);

/** What RLIMIT_NPROC leaves, which counts all threads of the process's user. */
function leftToUser(pid: number): number {
  const limit = Number(/^Max processes +(\d+)/m.exec(readText(`/proc/${pid}/limits`) ?? '')?.[1]);
  if (!limit) return Number.POSITIVE_INFINITY;
  const uid = statusField(pid, 'Uid');
  const own = uid > 0 ? listPids().filter((other) => statusField(other, 'Uid') === uid) : [];
  return own.reduce((left, other) => left - (statusField(other, 'Threads') || 0), limit);
}

export class Residents {
  /** The oldest process in the sandbox. Null if the sandbox is new. */
  readonly first: HostProcess | null;
  readonly #groups: Record<'pids' | 'memory', string[]>;

  /** `pid` is in the sandbox, and `earlier` were on the machine before the run. */
  constructor(pid: number, earlier: number[], watched: 'all' | 'limits only' = 'all') {
    const inside = sharingMounts(pid, watched === 'all' ? earlier : []).flatMap((other) => readProcess(other) ?? []);
    this.first = inside.sort((a, b) => a.start - b.start || a.pid - b.pid)[0] ?? null;
    this.#groups = { pids: sharedGroups(pid, 'pids', earlier), memory: sharedGroups(pid, 'memory', earlier) };
  }

  /** A first process that is ending has lost its arguments while it waits for the others. */
  get died(): boolean {
    return this.first !== null && !(isAlive(this.first) && readText(`/proc/${this.first.pid}/cmdline`));
  }

  headroom(): Headroom {
    const toUser = this.first ? leftToUser(this.first.pid) : Number.POSITIVE_INFINITY;
    return {
      processes: Math.min(roomIn(this.#groups.pids, 'pids'), toUser),
      memory: roomIn(this.#groups.memory, 'memory'),
    };
  }

  /** The resource that has no room for another job. Null if all have room. */
  shortage(): string | null {
    const { processes, memory } = this.headroom();
    if (processes < FOR_ONE_JOB.processes) return `room for only ${Math.max(0, processes)} more processes`;
    return memory < FOR_ONE_JOB.memory ? `only ${Math.max(0, Math.floor(memory / MIB))} MiB of memory to spare` : null;
  }
}
