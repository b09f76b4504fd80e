// A link to a run's folder from a fixed place, so that `clean` finds it whatever TMPDIR was.
import { lstatSync, readlinkSync, symlinkSync, unlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

/** The first that can be written is used. */
export const FIXED_PLACES = ['/tmp', '/var/tmp', '/dev/shm'];

function worked(action: () => void): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}

export function putSignpost(folder: string): void {
  FIXED_PLACES.some(
    (place) => place === dirname(folder) || worked(() => symlinkSync(folder, join(place, basename(folder)))),
  );
}

/** Where a link of this user's leads, if that has the link's own name. */
export function followSignpost(link: string): string | null {
  try {
    const target = readlinkSync(link);
    const ours = lstatSync(link).uid === process.getuid?.();
    return ours && target.startsWith('/') && basename(target) === basename(link) ? target : null;
  } catch {
    return null;
  }
}

export function removeSignpost(folder: string): void {
  const links = FIXED_PLACES.map((place) => join(place, basename(folder)));
  for (const link of links) if (followSignpost(link) === folder) worked(() => unlinkSync(link));
}
