// What the admitted pod says about the tested container's mounts.
import { posix } from 'node:path';
import type { AnnouncedMount, Description } from '../backend.ts';
import { type Container, OURS, type PodSpec, type Volume } from './objects.ts';
import { parseQuantity } from './quantity.ts';

const KUBELET_FILES = ['/etc/hosts', '/etc/hostname', '/etc/resolv.conf'];
/** The kubelet fills these itself. They may hold real secrets, so they must not count as the sandbox's own. */
const FILLED = ['secret', 'configMap', 'projected', 'downwardAPI', 'image'];

/** Whatever outlasts the pod counts as the host's: a claim or a network volume may be another tenant's too. */
function originOf(volume: Volume): AnnouncedMount['origin'] {
  if (volume.name === OURS) return 'harness';
  if (volume.emptyDir || volume.ephemeral) return 'fresh';
  return FILLED.some((kind) => volume[kind]) ? 'engine' : 'host';
}

function least(...quantities: (string | undefined)[]): number | null {
  const set = quantities.flatMap((quantity) => parseQuantity(quantity) || []);
  return set.length > 0 ? Math.min(...set) : null;
}

export function describeVolumes(
  spec: PodSpec,
  container: Container,
): Pick<Description, 'mounts' | 'tokens' | 'evictions'> {
  const mounted = (container.volumeMounts ?? []).flatMap(({ name, mountPath, subPath = '' }) => {
    const volume = spec.volumes?.find((one) => one.name === name);
    return volume ? { volume, subPath, point: posix.resolve('/', mountPath) } : [];
  });
  const files = [...KUBELET_FILES, container.terminationMessagePath ?? []].flat();
  const storage = container.resources?.limits?.['ephemeral-storage'];
  const evictions = [
    ['/', least(storage)],
    ...mounted.map(({ point, volume: { emptyDir } }) => [
      point,
      emptyDir && !emptyDir.medium && least(emptyDir.sizeLimit, storage),
    ]),
  ];
  return {
    mounts: [
      ...files
        .filter((file) => !mounted.some(({ point }) => point === file))
        .map((point): AnnouncedMount => ({ point, origin: 'engine', source: null })),
      ...mounted.map(({ point, volume, subPath }) => ({
        point,
        origin: originOf(volume),
        source: volume.hostPath ? posix.join(volume.hostPath.path, subPath) : null,
      })),
    ],
    tokens: mounted.flatMap(({ point, volume, subPath }) =>
      (volume.projected?.sources ?? []).flatMap(({ serviceAccountToken: token }) =>
        token && `${token.path}/`.startsWith(subPath) ? posix.resolve(point, posix.relative(subPath, token.path)) : [],
      ),
    ),
    evictions: Object.fromEntries(evictions.filter(([, bytes]) => bytes)),
  };
}
