// A launcher may mount a tmpfs on a job's folder, and leave it to a later step that the run was not told of.
import { spawnSync } from 'node:child_process';
import { dirname } from 'node:path';
import type { MountEntry } from '../base/mount-table.ts';
import { isWithin } from '../base/paths.ts';
import { hostMounts } from './procfs.ts';

/** Unmounts those that lie right on a folder of the run's, and that show nothing which is mounted anywhere else. */
export function unmountJobFolders(runFolder: string): void {
  const mounts = hostMounts();
  const isJobsOwn = ({ point, type, device, root }: MountEntry): boolean =>
    dirname(point) === runFolder &&
    type === 'tmpfs' &&
    root === '/' &&
    mounts.every((other) => other.device !== device || isWithin(other.point, runFolder));
  for (const { point } of mounts.filter(isJobsOwn))
    if (mounts.every((other) => !isWithin(other.point, point) || isJobsOwn(other)))
      spawnSync('umount', ['--no-mtab', '--no-canonicalize', '--lazy', point], { stdio: 'ignore', timeout: 5000 });
}
