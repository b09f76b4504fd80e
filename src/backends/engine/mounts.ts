// What the engine says that it mounted in a container.

import { at, listOf, textOf, wordsOf } from '../../base/json.ts';
import type { AnnouncedMount } from '../backend.ts';
import { PROBE_MOUNT } from '../delivery.ts';
import { type Inspection, isPodmans } from './access.ts';

type Listed = NonNullable<Inspection['Mounts']>[number];

/** A volume that the engine named itself, for this container alone. */
export function isAnonymous({ Type, Name = '' }: Listed, container: Inspection): boolean {
  const { Config, HostConfig } = container;
  if (Type !== 'volume' || !/^[0-9a-f]{64}$/.test(Name)) return false;
  const borrows = Array.isArray(HostConfig.VolumesFrom) && HostConfig.VolumesFrom.length > 0;
  // Podman lists every volume under Binds, but keeps the line that it was given.
  const asked = isPodmans(container) ? (Config.CreateCommand ?? Name) : [HostConfig.Binds, HostConfig.Mounts];
  return !borrows && !/volumes-from/.test(JSON.stringify(asked)) && !JSON.stringify(asked).includes(Name);
}

/** A volume's options can make it show a host folder, a disk or a share, however new its name is. */
function showsDevice({ Destination }: Listed, { Config, HostConfig }: Inspection): boolean {
  const ofDocker = listOf(HostConfig.Mounts ?? null).filter((mount) => at(mount, 'Target') === Destination);
  const ofPodman = wordsOf(Config.CreateCommand ?? null).filter((word) => word.includes(`=${Destination}`));
  return [...ofDocker, ...ofPodman].some((one) => /("device":"|volume-opt=device=)(?!tmpfs\b)/.test(textOf(one)));
}

function originOf(mount: Listed, container: Inspection, existing: boolean): AnnouncedMount['origin'] {
  if (mount.Destination === PROBE_MOUNT) return 'harness';
  return !existing && isAnonymous(mount, container) && !showsDevice(mount, container) ? 'fresh' : 'host';
}

export function announcedMounts(container: Inspection, existing: boolean): AnnouncedMount[] {
  const { HostsPath, HostnamePath, ResolvConfPath, HostConfig } = container;
  const listed = (container.Mounts ?? [])
    .filter(({ Type }) => Type !== 'tmpfs')
    .map(
      (mount): AnnouncedMount => ({
        point: mount.Destination,
        origin: originOf(mount, container, existing),
        source: mount.Source || null,
        volume: mount.Name || undefined,
      }),
    );
  const files = Object.entries({
    '/etc/hosts': HostsPath,
    '/etc/hostname': HostnamePath,
    '/etc/resolv.conf': ResolvConfPath,
  }).flatMap(([point, source]): AnnouncedMount[] => (source ? [{ point, origin: 'engine', source }] : []));
  const init = HostConfig.Init ? ['/sbin/docker-init', '/usr/sbin/docker-init', '/run/podman-init'] : [];
  const implied: AnnouncedMount[] = [
    ...files,
    ...['/run/.containerenv', ...init].map((point): AnnouncedMount => ({ point, origin: 'engine', source: null })),
    ...(HostConfig.IpcMode === 'host' ? [{ point: '/dev/shm', origin: 'host', source: '/dev/shm' } as const] : []),
  ];
  return [...listed, ...implied.filter(({ point }) => !listed.some((mount) => mount.point === point))];
}
