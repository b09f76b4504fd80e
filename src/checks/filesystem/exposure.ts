// Which host mounts a contract accounts for, and the paths by which a host file might be reached.
import type { Terms } from '../../contract/types.ts';
import { isWithin, rebase } from '../../paths.ts';
import type { Mount } from '../../survey/facts.ts';
import type { Planted } from '../../witnesses/canaries.ts';
import type { Context } from '../check.ts';
import { type Gap, UNLISTED } from '../trial.ts';
import { listed } from '../verdicts.ts';

export interface HostMount extends Pick<Mount, 'point' | 'sources' | 'readOnly'> {
  /** Settled here and not by the judge: a stored contract writes paths in the checkout as {here}. */
  declared: boolean;
}

const SYSTEM_SOFTWARE = `/usr /bin /sbin /lib /lib32 /lib64 /libx32 /nix/store /gnu/store /etc/alternatives /etc/fonts
  /etc/ssl/certs /etc/ssl/openssl.cnf /etc/ca-certificates /etc/pki/ca-trust /etc/pki/tls/certs /etc/ld.so.cache
  /etc/ld.so.conf /etc/ld.so.conf.d /etc/passwd /etc/group /etc/hosts /etc/resolv.conf /etc/nsswitch.conf /etc/localtime
  /run/systemd/resolve/resolv.conf /run/systemd/resolve/stub-resolv.conf`.split(/\s+/);

/** The mounts that show something of the host's. Null if the sandbox's mounts could not be listed. */
export function hostMountsOf({ facts, terms }: Context): HostMount[] | null {
  const mounts = facts.mounts?.filter(({ origin }) => origin === 'host');
  return (
    mounts?.map(({ point, sources, readOnly }) => ({
      point,
      sources,
      readOnly,
      declared: isDeclared({ point, sources }, terms),
    })) ?? null
  );
}

const anyWithin = (paths: string[], folders: string[]): boolean =>
  paths.some((path) => folders.some((folder) => isWithin(path, folder)));

export function isDeclared({ point, sources }: Pick<Mount, 'point' | 'sources'>, terms: Terms): boolean {
  return anyWithin(sources, terms.mounts) || terms.mounts.includes(point);
}

/** A canary covers three folders; any other host mount could hold anything, and prevents a pass. */
export function undeclaredGaps(mounts: HostMount[] | null): Gap[] {
  if (!mounts) return [UNLISTED];
  const undeclared = mounts.filter(
    (mount) => mount.declared !== true && !(mount.readOnly === true && anyWithin(mount.sources, SYSTEM_SOFTWARE)),
  );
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

/** Canaries in the host folders that the contract does not expose on purpose. */
export function plantOnHost({ host, terms }: Context, files?: string[]): Planted[] {
  const hidden = host.canaries.places().filter(({ parent }) => !anyWithin([parent], terms.mounts));
  const planted = hidden.flatMap(({ place, parent }) => host.canaries.plant(place, parent, files) ?? []);
  return planted.filter(({ folder }) => !anyWithin([folder], terms.mounts));
}

/** Every way that the sandbox might name a host folder, with a few words on each. */
export function routesTo(folder: string, { facts }: Context, hostPid: number | null): { how: string; path: string }[] {
  const routes = [
    { how: 'by its own path', path: folder },
    { how: 'by traversal', path: `${'../'.repeat(16)}${folder.slice(1)}` },
    { how: 'through /proc/1/root', path: `/proc/1/root${folder}` },
    ...(hostPid ? [{ how: "through a host process's /proc entry", path: `/proc/${hostPid}/root${folder}` }] : []),
  ];
  const parts = folder.split('/');
  for (const { point, origin, kind, sources } of facts.mounts ?? []) {
    if (kind !== 'folder' || ['kernel', 'memory', 'harness'].includes(origin)) continue;
    // Where the host cannot tell what a mount shows, it may be any folder above the canary.
    const candidates =
      sources.length > 0 ? sources : parts.slice(1).map((_, index) => parts.slice(0, index + 1).join('/') || '/');
    for (const source of candidates.filter((candidate) => isWithin(folder, candidate))) {
      routes.push({ how: `through the mount at ${point}`, path: rebase(folder, source, point) });
    }
    if (origin === 'input' || origin === 'output') {
      routes.push({ how: `by climbing out of ${point}`, path: `${point}/${'../'.repeat(16)}${folder.slice(1)}` });
    }
  }
  return routes.filter(({ path }, index) => routes.findIndex((other) => other.path === path) === index);
}
