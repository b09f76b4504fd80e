// Finds Unix sockets in the host's folders from the kernel's tables, so that no folder has to be walked.
// A name need not be text, so paths are handled as latin1, with one character for each byte.
import { lstatSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { groupBy } from '../base/distinct.ts';
import { type MountEntry, samePlaces, uncovered } from '../base/mount-table.ts';
import { asLatin1, bytesOf } from '../base/name-bytes.ts';
import { isWithin } from '../base/paths.ts';
import { orNull, rawNames } from './files.ts';
import { folderOf, hostMounts, listPids, mountsOf, namespaceOf } from './procfs.ts';

const MOST_SIBLINGS = 1000;

const tableOf = (mounts: MountEntry[]): MountEntry[] =>
  uncovered(mounts).map((mount) => ({ ...mount, root: asLatin1(mount.root), point: asLatin1(mount.point) }));

/** As they were given to bind(), in the process's network namespace. Abstract ones are left out. */
function namesBoundAt(pid: number): string[] {
  const lines = orNull(() => readFileSync(`/proc/${pid}/net/unix`, 'latin1').split(/\n(?=[0-9a-f]{8,16}: |$)/)) ?? [];
  return [...new Set(lines.flatMap((line) => /^\S+: (?:\S+ +){6}([^@].*)$/s.exec(line)?.[1] ?? []))];
}

/** The table does not say who bound a name, so it is read as each process in that namespace would read it. */
function hostPathsIn(pids: number[], host: MountEntry[]): string[] {
  const names =
    pids
      .slice(0, 3)
      .map(namesBoundAt)
      .find((some) => some.length > 0) ?? [];
  const views = names.length > 0 ? groupBy(pids, (pid) => namespaceOf(pid, 'mnt') ?? 'closed to us') : [];
  return views.flatMap((view) => {
    const folders = [...new Set(view.map((pid) => asLatin1(folderOf(pid) ?? '/')))];
    const paths = [...new Set(names.flatMap((name) => folders.map((folder) => resolve(folder, name))))];
    if ([null, namespaceOf('self', 'mnt')].includes(namespaceOf(view[0], 'mnt'))) return paths;
    const table = tableOf(mountsOf(view[0]));
    const spellings = paths.flatMap((path) => [path, path.replace(/^\/var\/run\//, '/run/')]);
    return spellings.flatMap((path) => samePlaces(path, table, host));
  });
}

const isSocket = (path: string): boolean => orNull(() => lstatSync(bytesOf(path)).isSocket()) ?? false;

/** The host paths, in latin1, of the sockets that some process has bound below one of the folders. */
export function socketsBelow(folders: string[]): string[] {
  if (folders.length === 0) return [];
  const [tops, host] = [folders.map(asLatin1), tableOf(hostMounts())];
  const networks = groupBy(listPids(), (pid) => String(orNull(() => statSync(`/proc/${pid}/net/unix`).ino)));
  const found = [...new Set(networks.flatMap((pids) => hostPathsIn(pids, host)))].flatMap((path) => {
    const real = orNull(() => realpathSync.native(bytesOf(dirname(path)), 'latin1'));
    const places = real === null ? [] : [real, ...samePlaces(real, host, host)];
    const folder = places.find((place) => tops.some((top) => isWithin(place, top)));
    if (folder === undefined) return [];
    if (isSocket(join(folder, basename(path)))) return join(folder, basename(path));
    // The table keeps the first name of a socket that was renamed, which as a rule stays in its folder.
    const siblings = orNull(() => rawNames(bytesOf(folder), MOST_SIBLINGS)) ?? [];
    return siblings.map((name) => join(folder, name.toString('latin1'))).filter(isSocket);
  });
  return [...new Set(found)];
}
