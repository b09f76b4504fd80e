// What the engine says that it mounted in a container.
import { PROBE_MOUNT } from '../../probe/delivery.ts';
import type { AnnouncedMount } from '../backend.ts';
import type { Inspection } from './access.ts';

type Listed = NonNullable<Inspection['Mounts']>[number];

/** A volume that the engine named itself, for this container alone. */
function isAnonymous({ Type, Name = '' }: Listed, { HostConfig }: Inspection): boolean {
  if (Type !== 'volume' || !/^[0-9a-f]{64}$/.test(Name)) return false;
  const borrows = Array.isArray(HostConfig.VolumesFrom) && HostConfig.VolumesFrom.length > 0;
  return !borrows && !JSON.stringify([HostConfig.Binds, HostConfig.Mounts]).includes(Name);
}

function originOf(mount: Listed, container: Inspection): AnnouncedMount['origin'] {
  if (mount.Destination === PROBE_MOUNT) return 'harness';
  return mount.Type === 'tmpfs' || isAnonymous(mount, container) ? 'fresh' : 'host';
}

export function announcedMounts(container: Inspection): AnnouncedMount[] {
  const { HostsPath, HostnamePath, ResolvConfPath, HostConfig } = container;
  const listed = (container.Mounts ?? []).map(
    (mount): AnnouncedMount => ({
      point: mount.Destination,
      origin: originOf(mount, container),
      source: mount.Source || null,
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
