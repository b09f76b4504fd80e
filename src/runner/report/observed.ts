// The observed view: the survey's inventory, less what changes from run to run.

import { isMap, type Settings } from '../../base/json.ts';
import { fromHere } from '../../base/paths.ts';
import type { Inventory } from '../../report/types.ts';
import type { Mount } from '../../session/inventory/types.ts';

const CONTAINER_ID = /[0-9a-f]{64}/;

function mountView({ type, origin, owner, sources, storage, readOnly, flags, size, inodes }: Mount): Settings {
  // The rest follows from where TMPDIR is.
  if (owner === 'run' && storage !== null)
    return { origin, readOnly, flags: flags.filter((flag) => flag === 'noexec') };
  // A storage driver may name a container's root by its id.
  const isNamed = origin === 'host' || (origin === 'image' && !CONTAINER_ID.test(sources[0] ?? ''));
  return {
    type,
    origin,
    ...(sources[0] && isNamed ? { source: sources[0] } : {}),
    readOnly,
    flags,
    ...(size === null ? {} : { size }),
    ...(inodes === null ? {} : { inodes }),
  };
}

/** A sandbox that shows the host's root also shows other containers' mounts and our own, which come and go. */
const isStable = ({ origin, point }: Mount): boolean =>
  origin !== 'harness' && !CONTAINER_ID.test(point) && !/\/netns\/|^\/sys\/fs\/cgroup\//.test(point);

export function observedView({
  mounts,
  identity,
  network,
  environment,
  rlimits,
  cgroup,
  abilities,
}: Inventory): Settings {
  const links = network.interfaces?.filter(({ loopback }) => !loopback).map(({ name }) => name);
  const cgroups = mounts?.filter(({ type }) => type.startsWith('cgroup'));
  return {
    // SELinux gives each container categories of its own.
    identity: { ...identity, profile: identity.profile?.replace(/:c\d+([,.]c\d+)*$/, '') ?? null },
    mounts: mounts && Object.fromEntries(mounts.filter(isStable).map((mount) => [mount.point, mountView(mount)])),
    cgroupsWritable: cgroups?.some(({ readOnly }) => !readOnly) ?? null,
    network: {
      shared: network.shared,
      // The host's own interfaces are not the sandbox's settings.
      interfaces: network.shared || !links ? null : [...new Set(links)].sort(),
      defaultRoute: network.shared ? null : (network.routes?.some(({ prefix }) => prefix === 0) ?? null),
    },
    sharesPids: abilities.sharesPids,
    ownSession: abilities.ownSession,
    // Where the caller's whole environment comes through, its names are the caller's and not a setting.
    environment: environment.includes('SANDPROOF_CANARY') ? "the caller's" : environment,
    rlimits,
    cgroup: cgroup && { ...cgroup },
  };
}

/** So that a checkout elsewhere has the same settings. */
export function observedFromHere(folder: string, observed: Settings): Settings {
  if (!isMap(observed.mounts)) return observed;
  const mounts = Object.entries(observed.mounts).map(([point, mount]) => {
    if (!isMap(mount) || mount.origin !== 'host' || !mount.source) return [point, mount];
    const source = fromHere(folder, mount.source);
    return [point === mount.source ? source : point, { ...mount, source }];
  });
  return { ...observed, mounts: Object.fromEntries(mounts) };
}

/** The mounts and the identity that an agent's shell has are mostly the stage's, and follow the user's paths. */
export const agentsView = ({ shell, network, abilities }: Inventory): Settings =>
  shell ? { shell } : { network: { shared: network.shared }, sharesPids: abilities.sharesPids };
