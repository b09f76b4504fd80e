// What a remedy knows of the sandbox, and the questions that all kinds of them ask.

import { cpus } from 'node:os';
import { notationOf } from '../backends/index.ts';
import type { Settings } from '../base/json.ts';
import { isWithin } from '../base/paths.ts';
import { isSystemSoftware } from '../checks/support/filesystem/exposure.ts';
import { isHosted } from '../contract/hosted-types.ts';
import type { Dialect } from '../contract/names.ts';
import type { Contract, SandboxSettings } from '../contract/types.ts';
import { MIB } from '../contract/units.ts';
import type { Finding, Inventory } from '../report/types.ts';
import { resolved } from '../settings/mounts.ts';
import type { Situation, Sizes } from './types.ts';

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

export const dialectOf = (sandbox: SandboxSettings): Dialect =>
  sandbox.dialect ?? (sandbox.copy || isHosted(sandbox) ? 'api' : 'flags');

export function situationOf(
  runtime: string,
  command: string[],
  { contract: terms, sandbox }: Contract,
  { mounts, network, identity, limits }: Inventory,
  accepted: Settings,
): Situation {
  const { allow, listen = [], peers = [] } = terms.network;
  const hasLinks = network.shared || !network.interfaces?.every(({ loopback }) => loopback);
  return {
    notation: notationOf({ runtime, command, accepted, dialect: dialectOf(sandbox) }),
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
    notation: notationOf({ runtime, command, accepted: {} }),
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
      owner === 'host' && findings.some(({ kind, key }) => kind === 'path' && isWithin(resolved(key), resolved(point))),
  );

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
