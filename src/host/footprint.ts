// What one job has on the host: the folders behind its mounts, its mounts, its cgroups and its network namespace.
// Only what the job itself uses is ever looked at, so nothing that a bystander makes meanwhile is counted.
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { hostPathsOf, type MountEntry, uncovered } from '../base/mount-table.ts';
import { isWithin, parentsOf } from '../base/paths.ts';
import { groupsOf } from './cgroups.ts';
import { orNull, statusOf } from './files.ts';
import { folderOf, hostMounts, mountsOf, namespaceOf } from './procfs.ts';
import { isBornSince } from './remove-tree.ts';

export interface Backing {
  point: string;
  /** On the host. */
  path: string;
  /** The topmost of that path and its parents that was made for the job. Null if it was there before. */
  made: string | null;
}

const isSame = (one: MountEntry, other: MountEntry): boolean =>
  one.id === other.id && one.point === other.point && one.device === other.device;

export class Footprint {
  /** The job's own mount table, once it has been taken. */
  inside: MountEntry[] = [];
  backings: Backing[] = [];
  readonly #runFolder: string;
  readonly #since = Date.now();
  readonly #before = hostMounts();
  /** Cgroups have no time of birth, so those near an earlier job's are listed beforehand. */
  readonly #knownGroups: Map<string, string[]>;
  #mounts: MountEntry[] = [];
  #groups: string[] = [];

  /** Make it just before the launch. `groups` are the cgroup folders of an earlier job. */
  constructor(runFolder: string, groups: string[]) {
    this.#runFolder = runFolder;
    this.#knownGroups = new Map(
      groups.map((group) => [group, orNull(() => readdirSync(group))?.map((name) => join(group, name)) ?? []]),
    );
  }

  #madeForJob(path: string): string | null {
    const ours = (one: string): boolean => isWithin(this.#runFolder, dirname(one)) && isWithin(one, this.#runFolder);
    const isNew = (one: string): boolean => Boolean(isBornSince(statusOf(one) ?? { birthtimeMs: 0 }, this.#since));
    return [...parentsOf(path), path].find((one) => !ours(one) && isNew(one)) ?? null;
  }

  /** Call it while the job runs. A guest's probe has no pid here, and its mounts are known by the `names` in them. */
  take(pid: number | null, names: string[] = []): void {
    const during = hostMounts();
    this.inside = pid === null ? [] : uncovered(mountsOf(pid));
    const network = pid === null ? null : namespaceOf(pid, 'net');
    this.#mounts = during.filter(
      (mount) =>
        !this.#before.some((old) => isSame(old, mount)) &&
        (this.inside.some(({ device, root }) => device === mount.device && root === mount.root) ||
          (mount.root === network && network !== namespaceOf('self', 'net')) ||
          names.some((name) => mount.point.includes(name))),
    );
    const shown = this.inside.filter(({ type }) => !/^(proc|sysfs|cgroup2?|devpts|mqueue)$/.test(type));
    const paths = shown.flatMap((mount) => hostPathsOf(mount, during).map((path) => ({ point: mount.point, path })));
    // A sandbox with no mounts of its own is handed its folder as the working one.
    const folder = pid !== null && namespaceOf(pid, 'mnt') === namespaceOf('self', 'mnt') && folderOf(pid);
    this.backings = [...paths, ...(folder ? [{ point: folder, path: folder }] : [])].map((backing) => ({
      ...backing,
      made: this.#madeForJob(backing.path),
    }));
    this.#groups = (pid === null ? [] : groupsOf(pid)).filter(
      (group) => this.#knownGroups.get(dirname(group))?.includes(group) === false,
    );
  }

  mountsLeft(): string[] {
    return hostMounts().flatMap((mount) => (this.#mounts.some((one) => isSame(one, mount)) ? mount.point : []));
  }

  groupsLeft(): string[] {
    return this.#groups.filter((group) => existsSync(group));
  }
}
