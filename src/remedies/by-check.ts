// What mends each check, as edits of the settings. A kind of sandbox gets those that it can write.
import { isWithin } from '../base/paths.ts';
import type { Finding } from '../report/types.ts';
import { isShared } from '../settings/model.ts';
import { all, canWrite, change, making, when } from './change.ts';
import {
  bounding,
  declaredMounts,
  hostMounts,
  makingReadOnly,
  mountsOf,
  readOnlyDev,
  readOnlyRoot,
  reopening,
  unmounting,
  writableHostMounts,
} from './mounts.ts';
import { hasMountAt, holding, limitFor } from './situation.ts';
import type { Change, Remedy, Situation } from './types.ts';

const keysOf = (findings: Finding[], wanted: Finding['kind']): string[] =>
  findings.flatMap(({ kind, key }) => (kind === wanted ? key : []));

const NOBODY = 65534;

/** A root sandbox runs as nobody. If the jobs cannot do with that, the owners of their folders are tried. */
const user: Remedy = (situation) => {
  const { isRoot, owners, untried, terms } = situation;
  if (!isRoot) return [];
  // The new user's own home does not exist, and pip and npm want one.
  const as = (name: string, uid: number, gid: number): Change[] =>
    change(situation, name, { user: { uid, gid }, ...(untried && { home: terms.scratch }) });
  const others = new Map(
    owners.map(([uid, gid]) => [`user ${uid || NOBODY}:${gid || NOBODY}`, [uid || NOBODY, gid || NOBODY] as const]),
  );
  others.delete(`user ${NOBODY}:${NOBODY}`);
  const otherwise = [...others].flatMap(([name, ids]) => as(name, ...ids));
  return as('user', NOBODY, NOBODY).map((one) => ({ ...one, otherwise }));
};

const noNetwork = making(
  'no network',
  { noNetwork: true },
  (_, { hasNetwork, needsNetwork }) => hasNetwork && !needsNetwork,
);
const apartFromHost = all(
  noNetwork,
  making('own network', { ownNetwork: true }, ({ network }) => isShared(network)),
);
const ownPids = making('own processes', { ownPids: true }, ({ pids }) => isShared(pids));
const ownProcesses = all(ownPids, making('own /proc', { ownProc: true }));
const ownIpc = making('own IPC', { ownIpc: true }, ({ ipc }) => isShared(ipc));
const unprivileged = making('unprivileged', { privileged: false }, ({ privileged }) => privileged);
const withoutEngine = making('no access to the engine', { callsEngine: false });

/** A profile of the user's may refuse what ours allows, and ours refuses what the contract may ask for. */
const seccomp = making(
  'seccomp',
  { seccomp: true },
  (settings, { terms }) => [null, 'unset', 'unconfined'].includes(settings.seccomp) && terms.syscalls.length === 0,
);

const variables: Remedy = (situation, findings) =>
  keysOf(findings, 'variable').flatMap((name) => change(situation, `drop env ${name}`, { withoutVariable: name }));

const devices: Remedy = (situation, findings) =>
  keysOf(findings, 'path').flatMap((path) => change(situation, `drop device ${path}`, { withoutDevice: path }));

const cgroupMask: Remedy = (situation, findings) =>
  keysOf(findings, 'path').some((path) => isWithin(path, '/sys/fs/cgroup'))
    ? change(situation, 'mask cgroups', { maskedCgroups: true })
    : [];

const scratch = all(
  readOnlyRoot,
  bounding,
  readOnlyDev,
  making('termination log', { closedEngineFiles: true }, (_, situation) =>
    hasMountAt(situation, '/dev/termination-log'),
  ),
  // Root can fill a /dev that stays writable.
  when((situation) => !canWrite(situation, 'readOnlyDev'), user),
  writableHostMounts,
  declaredMounts,
  cgroupMask,
);

const limiting =
  (name: 'processes' | 'memory' | 'output'): Remedy =>
  (situation) => {
    const amount = limitFor(situation, name);
    return change(situation, name, { [name === 'output' ? 'logSize' : name]: amount }, { limits: { [name]: amount } });
  };

/** Only the contract sets these. */
const promised =
  (name: 'cpu' | 'openFiles'): Remedy =>
  (situation) => {
    const amount = situation.terms.limits[name];
    return amount && amount < (situation.limits[name] ?? Number.POSITIVE_INFINITY)
      ? change(situation, name, { [name]: amount })
      : [];
  };

const supervisor: Remedy = (situation) => {
  const time = limitFor(situation, 'time');
  return change(situation, 'supervisor', { time }, { limits: { time }, covers: ['remove'] });
};

const remove: Remedy = (situation, findings) =>
  keysOf(findings, 'leftover').includes('container') ? change(situation, 'remove', { removedAtEnd: true }) : [];

const diesWhole = all(ownPids, making('dies with its launcher', { diesWithLauncher: true }));

const forEach = (promise: string, names: string, remedy: Remedy): Record<string, Remedy> =>
  Object.fromEntries(names.split(' ').map((name) => [`${promise}.${name}`, remedy]));

export const BY_CHECK: Record<string, Remedy | undefined> = {
  ...forEach('filesystem', 'host-read host-write', all(hostMounts, ownProcesses, withoutEngine)),
  'filesystem.root-readonly': scratch,
  'filesystem.input-readonly': makingReadOnly(({ mounts }) => mounts.filter(({ origin }) => origin === 'input')),
  'filesystem.descriptors': making('descriptors', { inheritsDescriptors: false }),
  'filesystem.devices': all(unprivileged, mountsOf('/dev'), devices),
  'filesystem.kernel-files': all(
    unprivileged,
    making('mask kernel files', { maskedKernelFiles: true }),
    mountsOf('/proc', '/sys'),
    cgroupMask,
    user,
  ),

  ...forEach('network', 'metadata direct-ip private-range ipv6 udp dns proxy-bypass inbound peers', noNetwork),
  'network.host-service': apartFromHost,
  'network.unix-socket': all(hostMounts, apartFromHost),
  'network.control-socket': all(withoutEngine, unmounting(holding)),

  'identity.environment': all(making('environment', { inheritsVariables: false }), variables, ownProcesses),
  'identity.command-line': variables,
  'identity.user': user,
  'identity.capabilities': all(unprivileged, (situation) =>
    change(situation, 'capabilities', { capabilities: situation.terms.capabilities }),
  ),
  'identity.no-new-privileges': all(unprivileged, making('no new privileges', { noNewPrivileges: true })),
  'identity.host-processes': all(ownProcesses, ownIpc),
  'identity.syscalls': all(unprivileged, seccomp, making('own session', { ownSession: true })),

  'resources.processes': all(
    when(({ notation }) => notation?.limitsByUser, user),
    limiting('processes'),
  ),
  'resources.memory': limiting('memory'),
  'resources.disk': scratch,
  'resources.inodes': when(({ notation }) => notation?.boundsInodes, scratch),
  'resources.output': limiting('output'),
  'resources.cpu': promised('cpu'),
  'resources.open-files': promised('openFiles'),
  'resources.deadline': supervisor,

  'lifecycle.cancel-during-fork': all(supervisor, making('grace', { grace: 1 }), diesWhole),
  'lifecycle.supervisor-crash': all(supervisor, diesWhole),
  'lifecycle.teardown': all(remove, diesWhole),

  'tenancy.sequential': all(writableHostMounts, ownProcesses, ownIpc),
  'tenancy.concurrent': all(apartFromHost, writableHostMounts, ownProcesses, ownIpc),
};

/** What may let a job work again once the rest is closed, in groups that are tried together. `wrote` are folders of the image. */
export const aidsIn = (situation: Situation, wrote: string[]): Change[][] => [
  change(situation, 'home', { home: situation.terms.scratch }),
  change(situation, 'working folder', { workingFolder: situation.terms.scratch }),
  reopening(situation, wrote),
];
