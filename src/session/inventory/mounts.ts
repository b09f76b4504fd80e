import type { AnnouncedMount } from '../../backends/backend.ts';
import { hostPathsOf, type MountEntry, uncovered } from '../../base/mount-table.ts';
import { isWithin } from '../../base/paths.ts';
import { FOLDER_NAMES, type FolderName, type LimitName } from '../../contract/names.ts';
import { parseBytes } from '../../contract/units.ts';
import { type Fields, numberIn } from '../../probe/transcript.ts';
import type { Inventory } from '../../report/types.ts';
import type { Mount, Origin } from './types.ts';

export interface SeenMount extends MountEntry {
  /** What the probe's stat and access tests gave. */
  status: Fields;
}

export interface HostSide {
  /** Null when the sandbox's kernel is not this machine's, so that device numbers cannot be compared. */
  mounts: { before: MountEntry[]; during: MountEntry[] } | null;
  ownKernel: boolean;
  announced: AnnouncedMount[];
  /** Whether the engine's paths are this machine's. */
  local: boolean;
  /** The points of mounts whose source was seen to be made for the job, and to be gone after it. */
  transient: string[];
  /** No daemon starts the sandbox. */
  direct: boolean;
  /** The sandbox was there before the run. */
  existing: boolean;
  /** What the contract exposes on purpose, and where each path leads on the host. Null if the host has no such path. */
  declared: { path: string; real: string | null }[];
  /** By mount point: the bytes past which the engine ends the sandbox. */
  evictions: Record<string, number>;
  /** The machine's, in bytes. */
  memory: number;
  runFolder: string;
  folders: Partial<Record<FolderName, string>>;
}

export const KERNEL_TYPES =
  `proc sysfs cgroup cgroup2 devpts mqueue securityfs debugfs tracefs bpf pstore configfs fusectl
  binfmt_misc nsfs selinuxfs efivarfs rpc_pipefs fuse.lxcfs`.split(/\s+/);

export const MEMORY_TYPES = ['tmpfs', 'ramfs', 'rootfs'];

const OWNERS: Record<Origin, Mount['owner']> = {
  kernel: 'kernel',
  device: 'kernel',
  memory: 'sandbox',
  image: 'sandbox',
  fresh: 'sandbox',
  input: 'run',
  output: 'run',
  home: 'run',
  workspace: 'run',
  harness: 'harness',
  engine: 'engine',
  host: 'host',
};

const ENGINE_FILES = ['/etc/hosts', '/etc/hostname', '/etc/resolv.conf', '/run/.containerenv', '/dev/termination-log'];

/** null, zero, full, random, urandom, tty, ptmx and pseudo-terminals. */
export function isHarmlessDevice(status: Fields): boolean {
  return status.kind === 'character' && /^(1:[35789]|5:[02]|13[6-9]:\d+|14[0-3]:\d+)$/.test(status.number ?? '');
}

/** Device numbers are given out again, so only a mount that is still there counts as the host's. */
const standingIn = ({ before, during }: NonNullable<HostSide['mounts']>): MountEntry[] => {
  const present = new Set(during.map(({ id, device }) => `${id} ${device}`));
  return before.filter(({ id, device }) => present.has(`${id} ${device}`));
};

/** A host path on the filesystem that the mount shows, if that was there before the launch. */
function holderOf(mount: MountEntry, standing: MountEntry[]): string | undefined {
  const upper = mount.options.find((option) => option.startsWith('upperdir=/'))?.slice('upperdir='.length);
  return standing.find(({ device }) => device === mount.device)?.point ?? upper;
}

function originOf(
  mount: SeenMount,
  sources: string[],
  host: HostSide,
  onHostFilesystem: boolean,
  announced?: AnnouncedMount,
): Origin {
  if (KERNEL_TYPES.includes(mount.type) || (mount.type === 'devtmpfs' && host.ownKernel)) return 'kernel';
  if (isHarmlessDevice(mount.status)) return 'device';
  const local = host.local ? sources : [];
  const folder = FOLDER_NAMES.find((name) => local.some((source) => isWithin(source, host.folders[name] ?? '\0')));
  if (folder) return folder;
  if (local.some((source) => source !== host.runFolder && isWithin(source, host.runFolder))) return 'harness';
  if (announced && announced.origin !== 'host' && !(announced.origin === 'fresh' && MEMORY_TYPES.includes(mount.type)))
    return announced.origin;
  if (announced?.origin === 'host' && !host.mounts)
    return mount.point === '/' && !sources.includes('/') ? 'image' : 'host';
  if (ENGINE_FILES.includes(mount.point) && /[0-9a-f]{64}|\/pods\/|^\/(hosts|hostname|resolv.conf)$/.test(mount.root))
    return 'engine';

  // crun masks a path with an empty folder of its own.
  if (!announced && mount.options.includes('ro') && mount.root.endsWith('/crun/.empty-directory')) return 'engine';
  // A guest that runs from its initramfs has its programs there.
  if (mount.point === '/' && mount.type === 'rootfs' && !onHostFilesystem) return 'image';
  const isTransient = host.transient.includes(mount.point);
  // A launcher may leave its own tmpfs on the host, where an engine removes those that it mounts there.
  const mayLast = announced?.origin === 'host' || (host.direct && sources.length > 0);
  if (MEMORY_TYPES.includes(mount.type) && !onHostFilesystem && (isTransient || !mayLast)) return 'memory';
  if (mount.point === '/') return sources.includes('/') ? 'host' : 'image';
  return isTransient ? 'fresh' : 'host';
}

function bound(mount: MountEntry, option: string, memory: number): number | null {
  const text = mount.options.find((one) => one.startsWith(`${option}=`))?.slice(option.length + 1);
  if (!MEMORY_TYPES.includes(mount.type) || !/^[1-9]\d*[kmg]?$/.test(text ?? '')) return null;
  const value = parseBytes(text ?? '');
  // Half of the machine's memory is the kernel's default, not somebody's choice.
  return value < (memory * 0.45) / (option === 'size' ? 1 : 4096) ? value : null;
}

/** Whether nothing but this sandbox, or this run, has anything in it. */
export const isPrivate = ({ owner }: Pick<Mount, 'owner'>): boolean => owner === 'sandbox' || owner === 'run';

/** A declaration names a host path. Only a mount for which the user chose none is declared by its point. */
function isDeclared(point: string, sources: string[], { declared }: HostSide, announced?: AnnouncedMount): boolean {
  return declared.some(({ path, real }) => {
    const hasNoPath = announced ? !announced.source || (announced.volume && !real) : sources.length === 0;
    return (
      sources.some((source) => isWithin(source, path) || isWithin(source, real ?? path)) ||
      (path === point && hasNoPath)
    );
  });
}

/** A copy's stand-in is judged as the host folder or the volume that it stands for. */
function asReal(mount: Mount, seen: SeenMount[], host: HostSide): Mount {
  const announced = host.announced.findLast(({ point }) => point === mount.point);
  if (!announced?.standIn) return mount;
  const sources = announced.source ? [announced.source] : [];
  return {
    ...mount,
    ...{ origin: 'host', owner: 'host', sources, root: announced.source ?? '/', fillable: false },
    declared: isDeclared(mount.point, sources, host, announced),
    standIn: announced.standIn,
    access: seen.findLast(({ point }) => point === mount.point)?.status.access ?? '',
  };
}

export const classifyMounts = (seen: SeenMount[], host: HostSide): Mount[] =>
  traceMounts(seen, host).map((mount) => asReal(mount, seen, host));

/** The closed folder is on the nearest mount above that can be reached. If that is writable, its owner could open it. */
function isShutAway({ point, status }: SeenMount, seen: SeenMount[]): boolean {
  if (status.absent !== 'EACCES') return false;
  const above = uncovered(seen).filter((one) => one.status.kind && isWithin(point, one.point));
  return above.sort((a, b) => b.point.length - a.point.length)[0]?.options.includes('ro') ?? false;
}

function traceMounts(seen: SeenMount[], host: HostSide): Mount[] {
  const standing = host.mounts ? standingIn(host.mounts) : [];
  return uncovered(seen).map((mount) => {
    const announced = host.announced.findLast(({ point }) => point === mount.point);
    const told = announced?.source ? [announced.source] : [];
    const sources = host.mounts ? hostPathsOf(mount, host.mounts.during) : told;
    const readOnly = mount.options.includes('ro');
    const origin = originOf(
      mount,
      sources,
      host,
      standing.some(({ device }) => device === mount.device),
      announced,
    );
    // An engine mounts a container's root and memory on the host too, under a name that is new every time.
    const hostPaths = host.mounts
      ? hostPathsOf(mount, host.mounts.before).filter((source) => sources.includes(source))
      : told;
    const owner = OWNERS[origin];
    const isHostFolder = origin === 'image' && hostPaths.length > 0 && !host.existing && !host.transient.includes('/');
    const holder = host.mounts ? holderOf(mount, standing) : undefined;
    const inRunFolder = owner === 'run' && (holder || !host.mounts);
    const onEnginesDisk = host.local && !MEMORY_TYPES.includes(mount.type) ? told[0] : undefined;
    return {
      point: mount.point,
      type: mount.type,
      origin,
      owner,
      sources: owner === 'kernel' ? [] : hostPaths,
      // An image's files lie in some host folder too, but declaring that folder says nothing about them.
      declared: (mount.point !== '/' || owner === 'host') && isDeclared(mount.point, hostPaths, host, announced),
      device: mount.device,
      root: mount.root,
      readOnly,
      kind: mount.status.kind ?? 'unreachable',
      ...(isShutAway(mount, seen) && { shutAway: true }),
      writable: !readOnly && Boolean(mount.status.access?.includes('w')),
      flags: ['noexec', 'nosuid', 'nodev'].filter((flag) => mount.options.includes(flag)),
      size: bound(mount, 'size', host.memory),
      inodes: bound(mount, 'nr_inodes', host.memory),
      fillable: isPrivate({ owner }) && !isHostFolder,
      inMemory: MEMORY_TYPES.includes(mount.type),
      evictsAt: host.evictions[mount.point] ?? null,
      storage: inRunFolder ? host.runFolder : (holder ?? onEnginesDisk ?? null),
      free: numberIn(mount.status, 'free'),
      total: numberIn(mount.status, 'total'),
    };
  });
}

/** The limit that is tested. Those on bytes and files are each mount's own, unless the contract sets them. */
export function limitOf({ promised }: Inventory, name: LimitName, mount?: Mount): number | null {
  return promised[name] ?? (name === 'inodes' ? mount?.inodes : (mount?.size ?? mount?.evictsAt)) ?? null;
}
