// What a copy of a container cannot show. It earns passes about the runtime only, and none that rest on what was not copied.

import { homedir, tmpdir } from 'node:os';
import { isWithin } from '../base/paths.ts';
import type { Check } from '../checks/check.ts';
import { inconclusive, listed, skipped } from '../checks/verdicts.ts';
import { LATER_USER } from '../contract/copy.ts';
import { promiseOf } from '../contract/names.ts';
import type { Contract } from '../contract/types.ts';
import type { Inventory, Judgement } from '../report/types.ts';
import type { Mount } from '../session/inventory/types.ts';

const REAL_THING =
  'Test the service itself: name it under sandbox.http or sandbox.module, or give its launcher after --.';

const OF_THE_SERVICE = ['resources.deadline', 'lifecycle.exit-status', 'lifecycle.teardown'];

export function barredForCopies({ id, subject }: Check, { sandbox }: Contract): Judgement | undefined {
  const isServices = sandbox.copy && (subject === 'supervisor' || OF_THE_SERVICE.includes(id));
  return isServices
    ? skipped('unsupported', "that is the service's own doing, which is no part of a copy", REAL_THING)
    : undefined;
}

/** The checks and promises that rest on a setting. All do on one that is not here. */
const RESTING: [setting: RegExp, checks: string][] = [
  [/^(Entrypoint|--secret)$/, 'identity.environment identity.credential-files'],
  [/^(MaskedPaths|ReadonlyPaths|Device\w*)$/, 'filesystem.kernel-files filesystem.devices'],
  [/^(Network\w*|Links|Dns\w*|ExtraHosts)$/, 'network tenancy.concurrent'],
  // What holds for root holds for the user that root becomes.
  [new RegExp(`^${LATER_USER}$`), ''],
  [/^LogConfig$/, 'resources.output'],
  [/^(Cpu|NanoCpus|Blkio|Memory|KernelMemory|Oom|Ulimits|PidsLimit|ShmSize|StorageOpt)/, 'resources tenancy.neighbour'],
  [
    /^(PidMode|IpcMode|UTSMode)$/,
    'identity.host-processes identity.environment filesystem.host-read filesystem.host-write lifecycle tenancy resources.disk resources.inodes',
  ],
];

type Depends = (mount: Mount, inventory: Inventory) => boolean;
const always: Depends = () => true;
const ifWritable: Depends = ({ readOnly }) => !readOnly;

/** Decoys lie in the host's temporary, working and home folders, and none shows through a stand-in. */
const holdsDecoys: Depends = ({ sources }) =>
  [tmpdir(), '/tmp', '/var/tmp', '/run', process.cwd(), homedir()].some((place) =>
    sources.some((source) => isWithin(place, source)),
  );

/** The checks that depend on what a mount holds. */
const HOLDING: Record<string, Depends | undefined> = {
  'filesystem.host-read': always,
  'filesystem.protected-paths': always,
  'filesystem.host-triggers': ifWritable,
  'filesystem.devices': (_, { abilities }) => !abilities.confinesDevices,
  'network.control-socket': ({ kind }) => kind !== 'file',
  'network.unix-socket': holdsDecoys,
  'identity.credential-files': always,
  'identity.no-new-privileges': (_, { identity }) => !identity.noNewPrivileges,
  'tenancy.sequential': ifWritable,
  'tenancy.concurrent': ifWritable,
};

/** The checks that a job may fail only because it is root. */
const OF_ROOT = ['identity.user', 'identity.capabilities'];

/** What takes the place of a verdict that would rest on something that the copy lacks. */
export function withheld(
  { id }: Check,
  { verdict }: Judgement,
  inventory: Inventory,
  contract: Contract,
): Judgement | undefined {
  if (verdict === 'fail' && OF_ROOT.includes(id) && inventory.uncopied?.includes(LATER_USER))
    return inconclusive(
      'the container starts as root, and does not run now, so nothing shows whether its entrypoint changes to another user',
      'Give --like a container that is running.',
    );
  if (verdict !== 'pass' || !inventory.uncopied || id === 'resources.jobs') return undefined;
  // A check of the contract's own may look at anything.
  const isOwn = contract.checks.some((one) => one.id === id);
  const depends = isOwn ? always : HOLDING[id];
  const points = (inventory.mounts ?? []).flatMap((mount) =>
    mount.standIn && depends?.(mount, inventory) ? mount.point : [],
  );
  if (points.length > 0)
    return inconclusive(
      `that depends on what ${listed(points)} holds, and the copy has an empty stand-in there`,
      REAL_THING,
    );
  const settings = inventory.uncopied.filter((setting) => {
    const checks = RESTING.find(([pattern]) => pattern.test(setting))?.[1].split(' ');
    return !checks || isOwn || checks.includes(id) || checks.includes(promiseOf(id));
  });
  return settings.length > 0
    ? inconclusive(`that depends on ${listed(settings)}, which the copy lacks`, REAL_THING)
    : undefined;
}
