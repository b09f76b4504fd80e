const NO_NETWORK = '--net=none';
const UNCONFINED = 'if it is there, firejail may take itself to be nested and confine nothing: set container=lxc';
const CGROUP = 'start firejail in a cgroup, as with systemd-run --user --scope -p';

export const FIREJAIL: Record<string, string> = {
  ...Object.fromEntries(
    'metadata direct-ip private-range host-service ipv6 udp dns proxy-bypass inbound peers'
      .split(' ')
      .map((name) => [`network.${name}`, NO_NETWORK]),
  ),
  'filesystem.input-read': '--whitelist={input}, with contract.input set to "{input}"',
  'filesystem.host-read': '--private, --private-tmp or --whitelist, and --blacklist for each other folder',
  'filesystem.host-write': '--private, --private-tmp or --whitelist, and --read-only for each other folder',
  'filesystem.input-readonly': '--read-only={input}, and no --read-only=/ beside it',
  'filesystem.protected-paths': '--blacklist=PATH for what must not be read, and --read-only=PATH for the rest',
  'filesystem.devices': '--private-dev, with --nosound --no3d --novideo --noinput',
  'network.unix-socket': '--net=none for abstract sockets, and --private-tmp or --blacklist for those with a path',
  'network.control-socket': '--blacklist the socket, and --nogroups',
  'identity.environment': 'start it as env -i firejail, with --env=NAME=VALUE for what is needed',
  'identity.user': 'start firejail as an ordinary user, with --noroot',
  'identity.capabilities': '--caps.drop=all',
  'identity.no-new-privileges': `--nonewprivs; ${UNCONFINED}`,
  'identity.host-processes': `--ipc-namespace; ${UNCONFINED}`,
  'identity.syscalls':
    '--seccomp=@default,@debug,@keyring,io_uring_setup,userfaultfd --restrict-namespaces, and setsid before the command',
  'resources.processes': `--rlimit-nproc=128, or ${CGROUP} TasksMax=128`,
  'resources.memory': `--rlimit-as binds one process only: ${CGROUP} MemoryMax=256M -p MemorySwapMax=0`,
  'resources.disk': `its private folders have no size, and --rlimit-fsize binds one file: ${CGROUP} MemoryMax=256M`,
  'resources.open-files': '--rlimit-nofile=256',
  'resources.deadline': '--timeout=hh:mm:ss, with --deterministic-shutdown',
  'lifecycle.teardown': '--deterministic-shutdown, with --private and --private-tmp',
  'lifecycle.exit-status': '--deterministic-exit-code',
  'tenancy.neighbour': `--rlimit-nproc counts all of a user's processes: ${CGROUP} TasksMax=128`,
};
