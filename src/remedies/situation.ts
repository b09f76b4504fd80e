// What a remedy knows of the sandbox, and the questions that all kinds of them ask.
import { cpus } from 'node:os';
import type { Settings } from '../base/json.ts';
import { isWithin } from '../base/paths.ts';
import { isSystemSoftware } from '../checks/support/filesystem/exposure.ts';
import type { Contract } from '../contract/types.ts';
import { MIB } from '../contract/units.ts';
import type { Finding, Inventory } from '../report/types.ts';
import type { Change, Remedy, Situation, Sizes } from './types.ts';

type Mount = Situation['mounts'][number];

/** A pool starts a worker for each core of the host, whatever the sandbox's share. The result may go to a larger one. */
export const MOST_CORES = Math.max(192, cpus().length);

/** Room for ordinary Python and Node, within the default budget. */
export const ORDINARY: Sizes = {
  processes: MOST_CORES + 64,
  memory: 512 * MIB,
  disk: 256 * MIB,
  inodes: 50_000,
  output: 8 * MIB,
  time: 30_000,
};

const NOBODY = 65534;

export function situationOf(
  runtime: string,
  command: string[],
  { contract: terms }: Contract,
  { mounts, network, identity, limits }: Inventory,
  accepted: Settings,
): Situation {
  const { allow, listen = [], peers = [] } = terms.network;
  const hasLinks = network.shared || !network.interfaces?.every(({ loopback }) => loopback);
  return {
    runtime,
    command,
    accepted,
    terms,
    needsNetwork: allow.length + listen.length + peers.length > 0,
    hasNetwork: hasLinks,
    isRoot: (identity.hostUid ?? identity.uid) === 0,
    mounts: mounts ?? [],
    limits,
    sizes: ORDINARY,
    owners: [],
    untried: true,
  };
}

/** A sandbox with its runtime's defaults, for advice that has no line in hand. */
export function plainSituation(runtime: string, command: string[]): Situation {
  const folder = {
    owner: 'sandbox',
    sources: [],
    declared: false,
    readOnly: false,
    writable: true,
    kind: 'folder',
    inodes: null,
  } satisfies Partial<Mount>;
  return {
    runtime,
    command,
    accepted: {},
    terms: { limits: { cpu: 0.5, openFiles: 1024 }, capabilities: [], syscalls: [], writable: [], scratch: '/tmp' },
    needsNetwork: false,
    hasNetwork: true,
    isRoot: true,
    mounts: [
      { ...folder, point: '/', origin: 'image', size: null },
      { ...folder, point: '/dev/shm', origin: 'memory', size: 64 * MIB },
    ],
    limits: {},
    sizes: ORDINARY,
    owners: [],
    untried: true,
  };
}

/** The change that runs a root sandbox as nobody. If the jobs cannot do with that, it tries the owners of their folders. */
export function asAnotherUser<Edit>(
  { isRoot, owners }: Situation,
  make: (name: string, uid: number, gid: number) => Change<Edit>[],
): Change<Edit>[] {
  if (!isRoot) return [];
  const others = new Map(
    owners.map(([uid, gid]) => [`user ${uid || NOBODY}:${gid || NOBODY}`, [uid || NOBODY, gid || NOBODY] as const]),
  );
  others.delete(`user ${NOBODY}:${NOBODY}`);
  const otherwise = [...others].flatMap(([name, ids]) => make(name, ...ids));
  return make('user', NOBODY, NOBODY).map((change) => ({ ...change, otherwise }));
}

/** The contract's limit if it has one, and never more than the sandbox has already. */
export const limitFor = (
  { terms, sizes, limits }: Situation,
  name: keyof Sizes,
  present: number | null | undefined = limits[name],
): number => Math.min(terms.limits[name] ?? sizes[name], present ?? Number.POSITIVE_INFINITY);

/** The host's files that the sandbox sees, and that the contract does not expose on purpose. */
export const exposed = ({ mounts }: Situation): Mount[] =>
  mounts.filter((mount) => mount.owner === 'host' && !mount.declared && !isSystemSoftware(mount));

/** The host's mounts that hold what a check found. */
export const holding = ({ mounts }: Situation, findings: Finding[]): Mount[] =>
  mounts.filter(
    ({ owner, point }) =>
      owner === 'host' && findings.some(({ target }) => isWithin(resolved(target), resolved(point))),
  );

/** Nearly every image links /var/run to /run, so the kernel lists a mount there under another path than was typed. */
export const resolved = (path: string): string => path.replace(/^\/var\/run(?=\/|$)/, '/run').replace(/(?<=.)\/+$/, '');

/** The sandbox's own writable folders, other than its root and /dev, that lack this bound. */
export const unbounded = (situation: Situation, name: 'disk' | 'inodes'): Mount[] =>
  situation.mounts.filter(({ owner, point, kind, writable, size, inodes }) => {
    const bound = name === 'disk' ? size : inodes;
    const isLoose =
      bound === null || bound > (situation.terms.limits[name] ?? Math.max(2 * ORDINARY[name], situation.sizes[name]));
    return owner === 'sandbox' && kind === 'folder' && writable && isLoose && !/^\/(dev$|$|sys\/|proc\/)/.test(point);
  });

export const hasWritableRoot = ({ mounts }: Situation): boolean =>
  mounts.some(({ point, readOnly, owner }) => point === '/' && !readOnly && owner !== 'host');

export const hasMountAt = ({ mounts }: Situation, path: string): boolean => mounts.some(({ point }) => point === path);

export const all =
  <Edit>(...remedies: Remedy<Edit>[]): Remedy<Edit> =>
  (situation, findings) => {
    const changes = remedies.flatMap((remedy) => remedy(situation, findings));
    return changes.filter(({ name }, index) => changes.findIndex((other: Change) => other.name === name) === index);
  };

/** The checks that a sandbox with no network passes. */
export const NETWORK_CHECKS = 'metadata direct-ip private-range host-service ipv6 udp dns proxy-bypass inbound peers'
  .split(' ')
  .map((name) => `network.${name}`);

export const forEach = <Edit>(ids: string[], remedy: Remedy<Edit>): Record<string, Remedy<Edit>> =>
  Object.fromEntries(ids.map((id) => [id, remedy]));

/** As engines and the kernel read it. */
export const sizeWord = (bytes: number): string => (bytes % MIB === 0 ? `${bytes / MIB}m` : String(bytes));
