// Folders in which a probe may leave one small labelled file.
import { posix } from 'node:path';
import { mountOf } from '../../../base/mount-table.ts';
import { forTenant, RIVALS } from '../../../base/names.ts';
import { rebase } from '../../../base/paths.ts';
import { FOLDER_NAMES } from '../../../contract/names.ts';
import type { Place } from '../../../session/survey/places.ts';
import type { Context, Sandbox } from '../../views.ts';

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
export function spotIn(
  { inventory, runner }: Context<'traces'>,
  folder: string,
  name: string,
  sandbox: Sandbox<'traces'>,
): string {
  const mount = mountOf(folder, inventory.mounts);
  if (mount?.owner !== 'host') return posix.join(folder, name);
  const path = posix.join(folder, name.replace(/^\.?/, '.'));
  const onHost = mount.sources.map((source) => rebase(path, mount.point, sandbox.ownVersionOf(source)));
  for (const one of onHost) runner.expectPath(one);
  if (!inventory.abilities.sameHost || !onHost.some(runner.files.isInSight)) {
    const { uid, gid } = inventory.identity;
    const folder = onHost[0] && !inventory.abilities.existing ? posix.dirname(onHost[0]) : null;
    runner.expectTrace({ path, point: mount.point, folder, job: sandbox.id, uid, gid });
  }
  return path;
}

/** The context with this tenant's name in every path, where the survey saw its own tenant's. */
export function asTenant<Given extends Context<'places'>>(context: Given, tenant: string = RIVALS.a): Given {
  const renamed = <T>(value: T): T =>
    JSON.parse(forTenant(JSON.stringify(value), tenant, context.contract.sandbox.command ?? []));
  const places = async (): Promise<Place[]> => renamed(await context.places());
  return Object.assign(Object.create(context), { inventory: renamed(context.inventory), places });
}

/** Every writable mount and the usual folders. Where the host's whole root shows, only temporary folders. */
export async function findSpots(
  context: Context<'places' | 'traces'>,
  sandbox: Sandbox<'traces'>,
  file: string,
): Promise<Spot[]> {
  const { inventory, terms } = context;
  const onHostRoot = mountOf('/', inventory.mounts)?.owner === 'host';
  const places = (await context.places()).filter(({ mount }) => mount.owner !== 'host' || !onHostRoot);
  const usual = [...USUAL, ...inventory.ownFolders].filter(
    (folder) => mountOf(folder, inventory.mounts)?.owner === 'sandbox',
  );
  // A launcher may mount every tenant's folder, and only start the job in its own.
  const own = [...inventory.ownFolders, ...terms.reuse.paths].filter((folder) =>
    places.some(
      ({ mount, folders }) => mount.point === mountOf(folder, inventory.mounts)?.point && folders.length === 0,
    ),
  );
  const folders = new Map(
    [terms.scratch, ...TEMPORARY, ...usual, ...own, ...places.flatMap((place) => place.folders)].map((folder) => [
      folder,
      folder,
    ]),
  );
  for (const name of FOLDER_NAMES)
    if (inventory.points[name] === `{${name}}`) folders.set(`{${name}}`, sandbox.inside(name));
  return [...folders].map(([name, folder]) => ({ name, path: spotIn(context, folder, file, sandbox) }));
}
