// Which changed settings bear on a check whose verdict changed.
import type { SettingChange, VerdictChange } from '../../report/types.ts';

const MOUNTS = /\.(mounts|Binds|Mounts|Tmpfs|Volumes|VolumesFrom|ReadonlyRootfs|mount|--remount-ro|writable)\b/;
const NETWORK =
  /\.(network|NetworkMode|PortBindings|ExtraHosts|Dns|--(un)?share-(net|all))\b|supervisor\.(gateway|resolver)/;
const PROCESSES = /\.(PidMode|sharesPids|--unshare-(pid|all))\b/;
const HOOKS = /^(declared\.)?supervisor\./;

/** The first entry whose start matches the id applies. */
const BEARING: [string, ...RegExp[]][] = [
  ['filesystem.root-readonly', /\.(ReadonlyRootfs|--remount-ro|writable)\b|mounts\..*readOnly$/],
  ['filesystem.devices', /\.(Devices|DeviceCgroupRules|Privileged|devices)\b|\.\/dev\b/],
  ['filesystem.kernel-files', /\.(MaskedPaths|ReadonlyPaths|Privileged|cgroupsWritable)\b|\.\/(proc|sys)\b/],
  ['filesystem.protected-paths', MOUNTS, /\.protected\./],
  ['filesystem.export', HOOKS],
  ['filesystem.staging', HOOKS],
  ['filesystem.', MOUNTS],
  ['network.unix-socket', NETWORK, MOUNTS],
  ['network.control-socket', MOUNTS],
  ['network.', NETWORK, /\.Networks\.|^evidence\./],
  ['identity.environment', /\.([Ee]nvironment|--(clear|set|unset)env)\b/, PROCESSES],
  ['identity.credential-files', /^image\./, /\.(User|uid|WorkingDir)\b/, MOUNTS],
  ['identity.user', /\.(User|UsernsMode|uid|hostUid|--uid|--unshare-user)\b/],
  ['identity.capabilities', /\.(CapAdd|CapDrop|Privileged|capabilities|bounding|--cap-(add|drop))\b/],
  ['identity.no-new-privileges', /\.(no-new-privileges|noNewPrivileges)\b/],
  ['identity.host-processes', PROCESSES],
  ['identity.syscalls', /seccomp|\.(Privileged|CapAdd|profile|syscalls|ownSession|--new-session|--disable-userns)\b/],
  ['resources.processes', /\.(PidsLimit|processes|nproc)\b/],
  ['resources.memory', /\.(Memory|MemorySwap|memory|swap)\b/],
  ['resources.disk', MOUNTS, /\.(ShmSize|StorageOpt|IpcMode|disk)\b/],
  ['resources.inodes', MOUNTS, /\.(IpcMode|inodes)\b/],
  ['resources.output', /\.LogConfig\b|limits\.output/],
  ['resources.deadline', /command\.timeout|\.time$/],
  ['resources.cpu', /\.(NanoCpus|Cpu[A-Za-z]+|cpu)\b/],
  ['resources.open-files', /\.(nofile|openFiles)\b/],
  ['resources.io', /\.Blkio|\.io$/],
  ['resources.requests', /\.requests$/, HOOKS],
  ['lifecycle.', PROCESSES, HOOKS, /\.(AutoRemove|--die-with-parent|enforcer|crashGrace|cancelGrace)\b/],
  ['tenancy.', MOUNTS, PROCESSES, HOOKS, /\.(IpcMode|NetworkMode|--unshare-(ipc|net)|reuse)\b/],
  ['effects.', HOOKS, /^declared\.provider\./],
];

/** What is left to suspect when no setting of the check's own has changed. */
const LAUNCHER = /^(accepted\.command|declared\.sandbox\.command)$|^(declared\.)?supervisor\.|^accepted\.Privileged$/;

/** A field about a mount ends in its point, or in its point and one of its settings. */
function pathsIn(field: string): string[] {
  const path = field.slice(field.indexOf('./') + 1);
  return [path, path.replace(/\.\w+$/, '')];
}

export function explain(verdict: Omit<VerdictChange, 'explainedBy'>, settings: SettingChange[]): string[] {
  const { id, regression, newTargets } = verdict;
  const own = [id, id.split('.')[0]].map((name) => `declared.contract.except.${name}`);
  const named = settings.filter(({ field }) => own.includes(field) || `${field}.`.startsWith(`declared.checks.${id}.`));
  const [, ...patterns] = BEARING.find(([start]) => id.startsWith(start)) ?? [''];
  const related = settings.filter(
    ({ field, direction }) =>
      patterns.some((pattern) => pattern.test(field)) &&
      // A contract that promises more or less flips a check either way.
      (field.startsWith('declared.') || direction !== (regression ? 'stronger' : 'weaker')),
  );
  // Of several changed mounts, those at which the promise broke.
  const paths = new Set(newTargets.filter((path) => path.startsWith('/')));
  const atTarget = new Set(related.filter(({ field }) => pathsIn(field).some((path) => paths.has(path))));
  const narrowed = related.filter((one) => atTarget.size === 0 || atTarget.has(one) || !one.field.includes('./'));
  const launcher = settings.filter(({ field }) => LAUNCHER.test(field));
  const best = [named, narrowed, launcher].find((found) => found.length > 0) ?? [];
  return [...new Set(best.map(({ field }) => field))];
}
