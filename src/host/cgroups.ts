// A process's cgroup limits, read from the host, on cgroup v1 and v2.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { MountEntry } from '../base/mount-table.ts';
import { isWithin, rebase } from '../base/paths.ts';
import type { Inventory } from '../report/types.ts';
import { hostMounts, readText } from './procfs.ts';

export type CgroupLimits = NonNullable<Inventory['cgroup']>;

/** No hierarchy of the first version has `unified`, so that stands for the second version's. */
type Controller = 'pids' | 'memory' | 'cpu' | 'blkio' | 'unified';

/** The group's path, and whether it is in a hierarchy of the first version. */
function membershipOf(pid: number | 'self', controller: Controller): { path: string | undefined; first: boolean } {
  const lines = (readText(`/proc/${pid}/cgroup`) ?? '').split('\n').map((line) => line.split(':'));
  const first = lines.find(([, names]) => names?.split(',').includes(controller));
  return { path: (first ?? lines.find(([, names]) => names === ''))?.slice(2).join(':'), first: first !== undefined };
}

/** The group's folder and those of its ancestors. */
export function foldersOf(pid: number | 'self', controller: Controller, mounts: MountEntry[] = hostMounts()): string[] {
  const { path, first } = membershipOf(pid, controller);
  const mount = mounts.findLast(
    ({ type, options, root }) =>
      (first ? type === 'cgroup' && options.includes(controller) : type === 'cgroup2') && isWithin(path ?? '', root),
  );
  if (!path || !mount || path.includes('/..')) return [];
  const folders = [rebase(path, mount.root, mount.point)];
  while (folders[0] !== mount.point) folders.unshift(dirname(folders[0] ?? mount.point));
  return folders;
}

export const unifiedGroupOf = (pid: number | 'self'): string | undefined => foldersOf(pid, 'unified').at(-1);

/** "max", -1 and numbers near 2^63 all mean no limit. */
function amount(folder: string, ...files: string[]): number | null {
  const value = Number.parseInt(files.map((file) => readText(join(folder, file))).find(Boolean) ?? '', 10);
  return value >= 0 && value < 2 ** 60 ? value : null;
}

function least(values: (number | null)[]): number | null {
  const set = values.filter((value) => value !== null);
  return set.length > 0 ? Math.min(...set) : null;
}

const memoryLimit = (folder: string): number | null => amount(folder, 'memory.max', 'memory.limit_in_bytes');

function swapLimit(folder: string): number | null {
  const both = amount(folder, 'memory.memsw.limit_in_bytes');
  return both === null ? amount(folder, 'memory.swap.max') : both - (memoryLimit(folder) ?? 0);
}

function cores(folder: string): number | null {
  const quota = amount(folder, 'cpu.max', 'cpu.cfs_quota_us');
  const period = amount(folder, 'cpu.cfs_period_us') ?? Number(readText(join(folder, 'cpu.max'))?.split(' ')[1]);
  return quota && period ? quota / period : null;
}

function writeRate(folder: string): number | null {
  const first = readText(join(folder, 'blkio.throttle.write_bps_device'))?.matchAll(/ (\d+)$/gm);
  const rates = first ?? readText(join(folder, 'io.max'))?.matchAll(/wbps=(\d+)/g) ?? [];
  return least([...rates].map((match) => Number(match[1])));
}

/** The runner's own group needs no reading, since it holds no limit of the sandbox's. */
function isReadable(pid: number, controller: Controller, mounts: MountEntry[]): boolean {
  if (membershipOf(pid, controller).path === membershipOf('self', controller).path) return true;
  const folder = foldersOf(pid, controller, mounts).at(-1);
  return folder !== undefined && existsSync(join(folder, 'cgroup.procs'));
}

/**
 * Only limits of groups that the runner is not in itself: what both inherit is not the sandbox's doing. Null if the groups
 * cannot be read, which is not the same as having no limit.
 */
export function cgroupLimitsOf(pid: number): CgroupLimits | null {
  const mounts = hostMounts();
  const read = (controller: Controller, value: (folder: string) => number | null): number | null => {
    const inherited = foldersOf('self', controller, mounts);
    return least(
      foldersOf(pid, controller, mounts).map((folder) => (inherited.includes(folder) ? null : value(folder))),
    );
  };
  const limits = {
    processes: read('pids', (folder) => amount(folder, 'pids.max')),
    memory: read('memory', memoryLimit),
    swap: read('memory', swapLimit),
    cpu: read('cpu', cores),
    io: read('blkio', writeRate),
  };
  const wasRead = (['pids', 'memory'] as const).every((controller) => isReadable(pid, controller, mounts));
  // A process that is ending has lost its arguments, and may have left its groups.
  return wasRead && readText(`/proc/${pid}/cmdline`) ? limits : null;
}

/** How much more all of these groups allow. */
export function roomIn(folders: string[], controller: 'pids' | 'memory'): number {
  const room = (folder: string): number | null => {
    const limit = controller === 'pids' ? amount(folder, 'pids.max') : memoryLimit(folder);
    if (limit === null) return null;
    if (controller === 'pids') return limit - (amount(folder, 'pids.current') ?? 0);
    // The page cache gives way, so only anonymous and shared memory count as used.
    const stat = readText(join(folder, 'memory.stat')) ?? '';
    const used = stat.matchAll(
      stat.includes('total_rss') ? /^total_(?:rss|shmem) (\d+)$/gm : /^(?:anon|shmem) (\d+)$/gm,
    );
    return [...used].reduce((left, match) => left - Number(match[1]), limit);
  };
  return least(folders.map(room)) ?? Number.POSITIVE_INFINITY;
}

/** The folders of the process's groups, and of their ancestors. */
export const groupsOf = (pid: number): string[] => [
  ...new Set((['pids', 'memory', 'cpu'] as const).flatMap((controller) => foldersOf(pid, controller))),
];

/** The number of which systemd's default limits are shares. Null where systemd does not run the machine. */
export function systemTasks(): number | null {
  if (!existsSync('/run/systemd/system')) return null;
  const highest = amount('/proc/sys/kernel', 'pid_max');
  return least([
    amount('/proc/sys/kernel', 'threads-max'),
    highest && highest - 1,
    amount('/sys/fs/cgroup', 'pids.max'),
  ]);
}
