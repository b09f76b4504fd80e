// The kernel's mount table, as /proc/PID/mountinfo gives it.
import { isWithin, rebase } from './paths.ts';

export interface MountEntry {
  id: number;
  parent: number;
  device: string;
  /** The folder of the filesystem that is mounted. */
  root: string;
  point: string;
  type: string;
  /** Of the mount, then of its filesystem. */
  options: string[];
}

const unescaped = (text: string): string =>
  text.replace(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)));

export function parseMount(line: string): MountEntry | null {
  // Only a space parts the fields. The kernel leaves other blanks, such as a non-breaking space, as they are.
  const match = /^(\d+) (\d+) (\d+:\d+) ([^ ]+) (\/[^ ]*) ([^ ]+)(?: +[^ ]+)*? +- ([^ ]+) [^ ]* ?([^ ]*)/.exec(line);
  if (!match) return null;
  const [, id, parent, device = '', root = '', point = '', own, type = '', shared] = match;
  const options = `${own},${shared}`.split(',');
  return {
    id: Number(id),
    parent: Number(parent),
    device,
    root: unescaped(root),
    point: unescaped(point),
    type,
    options,
  };
}

export function parseMounts(text: string | null): MountEntry[] {
  return (text ?? '').split('\n').flatMap((line) => parseMount(line) ?? []);
}

/** Leaves out mounts that a later one covers. */
export function uncovered<T extends MountEntry>(mounts: T[]): T[] {
  const byId = new Map(mounts.map((mount) => [mount.id, mount]));
  const children = new Map<number, T[]>();
  for (const mount of mounts) {
    if (mount.parent !== mount.id) children.set(mount.parent, [...(children.get(mount.parent) ?? []), mount]);
  }
  const besideCover = (mount: T): boolean =>
    (children.get(mount.parent) ?? []).some(
      (other) => other.point !== mount.point && isWithin(mount.point, other.point),
    );
  const hidden = new Set(mounts.filter((mount) => byId.has(mount.parent) && besideCover(mount)));
  // The set grows as it is walked, so it takes in all that hangs on a hidden mount.
  for (const { id } of hidden) for (const child of children.get(id) ?? []) hidden.add(child);
  return mounts.filter(
    (mount) => !hidden.has(mount) && !children.get(mount.id)?.some((child) => child.point === mount.point),
  );
}

/** The mount that holds the path. */
export function mountOf<T extends { point: string }>(path: string, mounts: readonly T[] | null): T | undefined {
  return mounts?.filter(({ point }) => isWithin(path, point)).sort((a, b) => b.point.length - a.point.length)[0];
}

/** Every path in `other` that leads to the same file as `path` does in `table`. Both leave covered mounts out. */
export function samePlaces(path: string, table: MountEntry[], other: MountEntry[]): string[] {
  const mount = mountOf(path, table);
  return mount ? hostPathsOf({ ...mount, root: rebase(path, mount.point, mount.root) }, other) : [];
}

/** The host paths that lead to what a mount shows, the most specific first. */
export function hostPathsOf(mount: MountEntry, host: MountEntry[]): string[] {
  const holders = host.filter(({ device, root }) => device === mount.device && isWithin(mount.root, root));
  holders.sort((a, b) => b.root.length - a.root.length || a.point.length - b.point.length);
  return [...new Set(holders.map(({ root, point }) => rebase(mount.root, root, point)))];
}
