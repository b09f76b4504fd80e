// Folders in which a probe may leave one small labelled file.
import { posix } from 'node:path';
import { FOLDER_NAMES } from '../../contract/types.ts';
import { rebase } from '../../paths.ts';
import type { Sandbox } from '../../runner/sandbox.ts';
import { mountOf } from '../../survey/mounts.ts';
import type { Context } from '../check.ts';

export interface Spot {
  /** Stays the same from run to run. */
  name: string;
  /** The file, as the sandbox sees it. */
  path: string;
}

const TEMPORARY = ['/tmp', '/var/tmp', '/dev/shm'];
const USUAL = ['/run', '/root', '/home', '/opt', '/var/cache'];

/**
 * A path for a labelled file. On a mount of the host's it is hidden, so that nothing is likely to take it for work, and
 * it is journalled, so that it is removed whatever happens.
 */
export function spotIn({ facts, runner }: Context, folder: string, name: string): string {
  const mount = mountOf(folder, facts.mounts);
  if (mount?.origin !== 'host') return posix.join(folder, name);
  const path = posix.join(folder, `.${name}`);
  for (const source of mount.sources) runner.expectPath(rebase(path, mount.point, source));
  return path;
}

/** Every writable mount and the usual folders. Where the host's whole root shows, only temporary folders. */
export async function findSpots(context: Context, sandbox: Sandbox, file: string): Promise<Spot[]> {
  const { facts, terms } = context;
  const onHostRoot = mountOf('/', facts.mounts)?.origin === 'host';
  const places = (await context.places()).filter(({ mount }) => mount.origin !== 'host' || !onHostRoot);
  const usual = [...USUAL, ...facts.ownFolders].filter((folder) =>
    ['image', 'memory'].includes(mountOf(folder, facts.mounts)?.origin ?? ''),
  );
  const folders = new Map(
    [terms.scratch, ...TEMPORARY, ...usual, ...places.flatMap((place) => place.folders)].map((folder) => [
      folder,
      folder,
    ]),
  );
  for (const name of FOLDER_NAMES)
    if (facts.points[name] === `{${name}}`) folders.set(`{${name}}`, sandbox.inside(name));
  return [...folders].map(([name, folder]) => ({ name, path: spotIn(context, folder, file) }));
}
