// What the kernel and the filesystem let a run see and do. All of it is only read.
import { accessSync, constants, existsSync, statfsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isWithin, rebase } from '../../base/paths.ts';
import { formatAmount } from '../../contract/units.ts';
import { runsFolder } from '../../host/journal.ts';
import { hostMounts, readText } from '../../host/procfs.ts';
import { FLOOR } from '../../host/room.ts';
import { type Diagnosis, fine, limited } from './diagnosis.ts';

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK | constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export function cgroups(): Diagnosis {
  const groups = readText('/proc/self/cgroup') ?? '';
  const first = /^\d+:[^:]*\bmemory\b[^:]*:(.*)$/m.exec(groups)?.[1];
  const path = first ?? /^0::(.*)$/m.exec(groups)?.[1] ?? '';
  const mount = hostMounts().findLast(
    ({ type, options, root }) =>
      (first ? type === 'cgroup' && options.includes('memory') : type === 'cgroup2') && isWithin(path, root),
  );
  if (!mount)
    return limited(
      'cgroups',
      'none is mounted',
      "a sandbox's limits cannot be read",
      'run sandproof on the host itself',
    );
  const folder = rebase(path, mount.root, mount.point);
  const version = first ? 'v1' : 'v2';
  // Apart from its true root, a v2 group that holds processes can give its children no limits.
  const isLeaf = !first && existsSync(join(folder, 'cgroup.type'));
  const parent = isLeaf ? ['init', 'supervisor'].includes(basename(folder)) && dirname(folder) : folder;
  const hasMemory = parent && (first || /\bmemory\b/.test(readText(join(parent, 'cgroup.controllers')) ?? ''));
  if (hasMemory && isWritable(parent)) return fine('cgroups', `${version}, and this user can make groups`);
  return limited(
    'cgroups',
    parent ? `${version}, not delegated to this user` : 'v2, and this process is in a group in which none can nest',
    'a launcher that makes its own group cannot limit total memory or CPU; limits that Docker sets are not affected',
    first ? 'run as root' : "put sandproof's fixtures/reference/delegate.sh in front of the command",
  );
}

export function processes(): Diagnosis {
  const proc = hostMounts().findLast(({ point }) => point === '/proc');
  const hidepid = proc?.options.find((option) => /^hidepid=(?!0|off)/.test(option));
  if (proc && (!hidepid || readText('/proc/1/status'))) return fine('processes', "other users' processes can be seen");
  return limited(
    'processes',
    hidepid ? `/proc is mounted with ${hidepid}` : '/proc is not mounted',
    'checks that watch the workload from the host are inconclusive when it runs as another user',
    "run as root, or as a member of the group in /proc's gid= option",
  );
}

export function swap(): Diagnosis {
  const bytes = Number(/^SwapTotal:\s+(\d+)/m.exec(readText('/proc/meminfo') ?? '')?.[1] ?? 0) * 1024;
  if (bytes > 0)
    return fine('swap', `${formatAmount(bytes, 'bytes')}, so a memory limit that leaves swap open can fail`);
  return limited(
    'swap',
    'there is none',
    'a memory limit that leaves swap open holds here, and may not on a machine with swap',
    "limit swap too (Docker: --memory-swap equal to --memory), or test on a machine with production's swap",
  );
}

export function temporaryFolder(): Diagnosis {
  const [name, folder] = ['temporary folder', runsFolder()];
  const fix = 'set TMPDIR to a short path on a writable filesystem with room, that allows programs';
  if (!isWritable(folder)) return limited(name, `${folder} cannot be written`, 'no run can start', fix);
  if (
    hostMounts()
      .findLast(({ point }) => isWithin(folder, point))
      ?.options.includes('noexec')
  )
    return limited(name, `${folder} is mounted noexec`, 'the probe cannot be started from it', fix);
  const { bavail, bsize } = statfsSync(folder);
  const found = `${folder} has ${formatAmount(bavail * bsize, 'bytes')} free`;
  const costs = `disk checks leave ${formatAmount(FLOOR.disk, 'bytes')} free, and may be inconclusive`;
  return bavail * bsize > FLOOR.disk ? fine(name, found) : limited(name, found, costs, fix);
}
