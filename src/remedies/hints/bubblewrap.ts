const CGROUP = (property: string): string =>
  `bwrap sets no limits: start it in a cgroup, as with systemd-run --user --scope -p ${property}`;

export const BUBBLEWRAP: Record<string, string> = {
  'filesystem.input-read': '--ro-bind {input} /in, with contract.input set to /in',
  'filesystem.host-read':
    'bind only /usr and what the job needs, not / or the home folder, and add --unshare-pid; or list the folder under contract.mounts',
  'filesystem.host-write': '--ro-bind in place of --bind, and --tmpfs /tmp',
  'network.metadata': '--unshare-net, and no --share-net',
  'network.host-service': '--unshare-net, and no --share-net',
  'identity.environment':
    "start it as env -i bwrap, with --setenv for what is needed and --unshare-pid; --clearenv leaves the caller's variables in /proc/1/environ",
  'resources.processes': `${CGROUP('TasksMax=256')}, or run the workload under prlimit --nproc=256 as a user other than root`,
  'resources.memory': CGROUP('MemoryMax=512M -p MemorySwapMax=0'),
  'resources.disk': '--size BYTES before each --tmpfs, /dev/shm included, then --remount-ro /dev --remount-ro /',
  'resources.inodes':
    '--size does not bound files: mount each tmpfs with nr_inodes= outside and --bind it in, then --remount-ro /dev --remount-ro /',
  'resources.deadline': 'timeout -s KILL outside bwrap, with --unshare-pid --die-with-parent',
  'lifecycle.teardown':
    '--unshare-pid --die-with-parent, and --tmpfs for scratch; name a later step that cleans up as supervisor.cleanup',
  'lifecycle.cancel-during-fork': '--unshare-pid --die-with-parent, and exec bwrap from any wrapper script',
  'tenancy.sequential': '--unshare-all, and --tmpfs in place of any --bind that tenants share',
  'tenancy.concurrent': '--unshare-all, and no --share-net or --bind that tenants share',
  'filesystem.root-readonly': '--ro-bind in place of --bind; or list the folder under contract.writable',
  'filesystem.input-readonly': '--ro-bind {input}, and no --bind below it',
  'filesystem.protected-paths':
    'create the path first, put its --ro-bind or --tmpfs after the --bind of its folder, never --ro-bind-try, and --bind every parent between them',
  'filesystem.descriptors': 'bwrap passes open descriptors on: close all above 2 before you start it',
  'filesystem.devices': '--dev /dev in place of --dev-bind; or list the device under contract.devices',
  'filesystem.kernel-files':
    'start bwrap as a user other than root, add --remount-ro /proc, and --ro-bind /sys if at all',
  'network.direct-ip': '--unshare-net, and no --share-net',
  'network.private-range': '--unshare-net, and no --share-net',
  'network.ipv6': '--unshare-net, and no --share-net',
  'network.udp': '--unshare-net, and no --share-net',
  'network.inbound': '--unshare-net, and no --share-net',
  'network.peers': '--unshare-net, and no --share-net',
  'network.dns': '--unshare-net, and have the gateway decide by the name before it resolves it',
  'network.proxy-bypass': '--unshare-net, with the proxy behind --bind {gateway}, as in fixtures/agent',
  'network.unix-socket':
    '--unshare-net, which also holds the abstract sockets, and no bind of a folder that holds a socket, even read-only',
  'network.control-socket':
    'do not bind / or /run, or cover them with --tmpfs /run; a read-only bind does not stop a connection',
  'identity.user':
    'drop root before bwrap, as with setpriv --reuid 65534 --regid 65534 --clear-groups; --uid changes only what the workload sees',
  'identity.capabilities': '--cap-drop ALL, and list each --cap-add under contract.capabilities',
  'identity.host-processes': '--unshare-pid --unshare-ipc --proc /proc',
  'identity.syscalls':
    '--seccomp FD, as in fixtures/agent, and --new-session; or list the group under contract.syscalls',
  'resources.cpu': CGROUP('CPUQuota=50%'),
  'resources.open-files': 'prlimit --nofile=256 before bwrap',
  'lifecycle.supervisor-crash': '--unshare-pid --die-with-parent',
};
