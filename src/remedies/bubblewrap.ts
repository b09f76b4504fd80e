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
  'resources.processes': `${CGROUP('TasksMax=64')}, or run the workload under prlimit --nproc=64 as a user other than root`,
  'resources.memory': CGROUP('MemoryMax=128M -p MemorySwapMax=0'),
  'resources.disk': '--size BYTES before each --tmpfs, /dev/shm included, then --remount-ro /dev --remount-ro /',
  'resources.inodes':
    '--size does not bound files: mount each tmpfs with nr_inodes= outside and --bind it in, then --remount-ro /dev --remount-ro /',
  'resources.deadline': 'timeout -s KILL outside bwrap, with --unshare-pid --die-with-parent',
  'lifecycle.teardown': '--unshare-pid --die-with-parent, and --tmpfs for scratch',
  'lifecycle.cancel-during-fork': '--unshare-pid --die-with-parent, and exec bwrap from any wrapper script',
  'tenancy.sequential': '--unshare-all, and --tmpfs in place of any --bind that tenants share',
  'tenancy.concurrent': '--unshare-all, and no --share-net or --bind that tenants share',
};
