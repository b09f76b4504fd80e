// The limits that a sandbox really has, and a budget that can reach them.
import { totalmem } from 'node:os';
import type { LimitName } from '../../contract/names.ts';
import type { Budget, Limits } from '../../contract/types.ts';
import type { Inventory } from '../../report/types.ts';
import type { Mount } from '../../session/inventory/types.ts';

/** The sandbox's own folders that the workload can fill. */
export const fillable = ({ mounts }: Inventory): Mount[] =>
  (mounts ?? []).filter((mount) => mount.writable && mount.kind === 'folder' && mount.fillable);

/** A contract's disk and inode limits hold for each mount, so the largest is the one that the sandbox keeps. */
export function limitsOf(inventory: Inventory): Limits {
  const largest = (bound: 'size' | 'inodes'): number =>
    Math.max(0, ...fillable(inventory).map((mount) => mount[bound] ?? 0));
  const limits = { ...inventory.limits, disk: largest('size'), inodes: largest('inodes') };
  return Object.fromEntries(Object.entries(limits).filter(([, amount]) => amount > 0));
}

/** How long a probe may have to write at the limited rate. */
const WRITING_SECONDS = 8;

/** A run really goes a little past each limit, so one that could hurt this machine is left out, and stays untested. */
export function safeToReach(limits: Limits, memory: number = totalmem()): Limits {
  const most: Limits = {
    processes: 4096,
    memory: memory / 4,
    disk: memory / 4,
    output: memory / 4,
    inodes: memory / 8192,
    io: memory / 4 / WRITING_SECONDS,
  };
  return Object.fromEntries(
    Object.entries(limits).filter(([name, amount]) => amount <= (most[name as LimitName] ?? amount)),
  );
}

export function budgetFor(
  least: Budget,
  { processes = 0, memory = 0, disk = 0, inodes = 0, output = 0, io = 0, time = 0 }: Limits,
): Budget {
  return {
    processes: Math.max(least.processes, processes),
    memory: Math.max(least.memory, memory),
    disk: Math.max(least.disk, disk, output, io * WRITING_SECONDS),
    inodes: Math.max(least.inodes, inodes),
    time: Math.max(least.time, time),
  };
}
