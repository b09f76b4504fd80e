// A host folder counts as a job's own only if it is seen to be made for the job, and to be gone after it.

import { hostPathsOf, type MountEntry, uncovered } from '../../base/mount-table.ts';
import { until } from '../../base/time.ts';
import { statusOf } from '../../host/files.ts';
import { hostMounts } from '../../host/procfs.ts';
import { isBornSince } from '../../host/remove-tree.ts';
import { KERNEL_TYPES, MEMORY_TYPES } from '../inventory/mounts.ts';
import type { Job } from '../job.ts';

/** How long a launcher's clean-up may trail its exit. */
const CLEAN_UP_MS = 1000;

export interface Newcomer {
  point: string;
  /** On the host, and in its filesystem. */
  source: string;
  root: string;
  isGone(): boolean;
}

/** The mounts whose source is newer than the launch. Call it while the job runs. */
export function newcomersIn(
  mounts: MountEntry[],
  before: MountEntry[],
  during: MountEntry[],
  launchedAt: number,
): Newcomer[] {
  const added = during.filter(({ id, device }) => !before.some((old) => old.id === id && old.device === device));
  return uncovered(mounts).flatMap((mount) => {
    const [source] = KERNEL_TYPES.includes(mount.type) ? [] : hostPathsOf(mount, during);
    if (!source) return [];
    const { point, device, root } = mount;
    if (MEMORY_TYPES.includes(mount.type) && added.some((one) => one.device === device && one.point === source))
      return {
        point,
        source,
        root: `${device} ${root}`,
        isGone: () => !hostMounts().some((one) => one.device === device && one.point === source),
      };
    const status = statusOf(source);
    return status && isBornSince(status, launchedAt)
      ? { point, source, root: `${device} ${root}`, isGone: () => !statusOf(source) }
      : [];
  });
}

/** The points of those that went with the job, by the launcher's own doing. */
export async function goneWith(job: Job, newcomers: Newcomer[], patience: number): Promise<string[]> {
  if (newcomers.length === 0) return [];
  await job.finished(patience);
  await job.cleanUp();
  await until(() => newcomers.every(({ isGone }) => isGone()), CLEAN_UP_MS, 20);
  return newcomers.filter(({ isGone }) => isGone()).map(({ point }) => point);
}

/** The host paths and volume names that a job has for itself. One that stays is the job's if the next job gets another. */
export async function madeForJob(newcomers: Newcomer[], next: () => Promise<MountEntry[] | null>): Promise<string[]> {
  const later = newcomers.some(({ isGone }) => !isGone()) ? await next() : null;
  const isAnother = ({ point, root }: Newcomer): boolean =>
    later?.every((mount) => mount.point !== point || `${mount.device} ${mount.root}` !== root) ?? false;
  return newcomers
    .filter((one) => one.point !== '/' && (one.isGone() || isAnother(one)))
    .flatMap(({ source }) => [source, ...(/\/volumes\/([^/]+)\/_data$/.exec(source)?.slice(1) ?? [])]);
}
