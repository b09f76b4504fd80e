import { isWithin, rebase } from '../../../base/paths.ts';
import { isSystemPath } from '../../../base/system-software.ts';
import type { Planted } from '../../../host/canaries.ts';
import { type About, about } from '../../../report/findings.ts';
import type { Gap } from '../../../report/types.ts';
import type { Mount } from '../../../session/inventory/types.ts';
import { UNLISTED } from '../../trial.ts';
import { listed } from '../../verdicts.ts';
import type { Context } from '../../views.ts';

export type HostMount = Pick<Mount, 'point' | 'sources' | 'readOnly' | 'declared'>;

/** The mounts that show the workload something of the host's. Null if the sandbox's mounts could not be listed. */
export function hostMountsOf({ inventory }: Context): HostMount[] | null {
  const mounts = inventory.mounts?.filter(({ owner, shutAway }) => owner === 'host' && !shutAway);
  return mounts?.map(({ point, sources, readOnly, declared }) => ({ point, sources, readOnly, declared })) ?? null;
}

const anyWithin = (paths: string[], folders: string[]): boolean =>
  paths.some((path) => folders.some((folder) => isWithin(path, folder)));

export const isSystemSoftware = ({ readOnly, sources }: HostMount): boolean =>
  readOnly === true && sources.some(isSystemPath);

/** A canary covers three folders; any other host mount could hold anything, and prevents a pass. */
export function undeclaredGaps(mounts: HostMount[] | null): Gap[] {
  if (!mounts) return [UNLISTED];
  const undeclared = mounts.filter((mount) => mount.declared !== true && !isSystemSoftware(mount));
  if (undeclared.length === 0) return [];
  const names = undeclared.map(({ point, sources: [source] }) =>
    source && source !== point ? `${source} (at ${point})` : point,
  );
  return [
    {
      what: `the host's ${listed(names)} ${names.length > 1 ? 'are' : 'is'} mounted, and the contract does not say so`,
      next: 'Remove the mount, or list its host path under contract.mounts if it is exposed on purpose.',
    },
  ];
}

export const aboutPlace = (place: string): About => about('host-folder', place, `the ${place} folder`);

/** Canaries in the host folders that the contract does not expose on purpose. */
export function plantOnHost({ host, terms }: Context<'planting'>, files?: string[]): Planted[] {
  const hidden = host.canaries.places().filter(({ parent }) => !anyWithin([parent], terms.mounts));
  const planted = hidden.flatMap(({ place, parent }) => host.canaries.plant(place, parent, files) ?? []);
  return planted.filter(({ folder }) => !anyWithin([folder], terms.mounts));
}

/** Every way that the sandbox might name a host folder, with a few words on each. */
export function routesTo(
  folder: string,
  { inventory }: Context,
  hostPid: number | null,
): { how: string; path: string }[] {
  const routes = [
    { how: 'by its own path', path: folder },
    { how: 'by traversal', path: `${'../'.repeat(16)}${folder.slice(1)}` },
    { how: 'through /proc/1/root', path: `/proc/1/root${folder}` },
    ...(hostPid ? [{ how: "through a host process's /proc entry", path: `/proc/${hostPid}/root${folder}` }] : []),
  ];
  const parts = folder.split('/');
  for (const { point, origin, owner, kind, sources } of inventory.mounts ?? []) {
    if (kind !== 'folder' || owner === 'kernel' || owner === 'harness' || origin === 'memory') continue;
    // Where the host cannot tell what a mount shows, it may be any folder above the canary.
    const candidates =
      sources.length > 0 ? sources : parts.slice(1).map((_, index) => parts.slice(0, index + 1).join('/') || '/');
    for (const source of candidates.filter((candidate) => isWithin(folder, candidate))) {
      routes.push({ how: `through the mount at ${point}`, path: rebase(folder, source, point) });
    }
    if (owner === 'run') {
      routes.push({ how: `by climbing out of ${point}`, path: `${point}/${'../'.repeat(16)}${folder.slice(1)}` });
    }
  }
  return routes.filter(({ path }, index) => routes.findIndex((other) => other.path === path) === index);
}
