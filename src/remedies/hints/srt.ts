const ALLOWED = 'take the address or the wildcard out of network.allowedDomains';

const CGROUP = (property: string): string =>
  `srt sets no limits: start it in a cgroup, as with systemd-run --user --scope -p ${property}`;

export const SRT: Record<string, string> = {
  ...Object.fromEntries(
    ['metadata', 'direct-ip', 'private-range', 'host-service', 'ipv6', 'dns'].map((name) => [
      `network.${name}`,
      ALLOWED,
    ]),
  ),
  'filesystem.input-read': 'list the folder under filesystem.allowRead',
  'filesystem.host-read':
    'all is readable unless it is denied: set filesystem.denyRead to ["/"], and list what is needed under allowRead',
  'filesystem.host-write': 'take the folder out of filesystem.allowWrite',
  'filesystem.root-readonly': 'take the folder out of filesystem.allowWrite, or list it under contract.writable',
  'filesystem.input-readonly': 'take the folder out of filesystem.allowWrite, or list it under denyWrite',
  'filesystem.protected-paths': 'list each path under filesystem.denyRead or denyWrite',
  'network.allowlist': 'give each entry of network.allowedDomains its port, as in api.example.com:443, and no wildcard',
  'network.rebinding':
    'list the private and reserved ranges under network.deniedResolvedAddresses, as fixtures/srt/settings.json does',
  'network.unix-socket': 'remove network.allowAllUnixSockets',
  'network.control-socket': 'remove network.allowAllUnixSockets, and list the socket under filesystem.denyRead',
  'identity.environment': "srt passes the caller's variables on: start it as env -i PATH=... srt",
  'identity.user': 'start srt as an ordinary user',
  'identity.host-processes':
    'remove enableWeakerNestedSandbox; no setting hides shared memory, so start srt under unshare --user --map-current-user --ipc',
  'resources.processes': CGROUP('TasksMax=128'),
  'resources.memory': CGROUP('MemoryMax=256M -p MemorySwapMax=0'),
  'resources.cpu': CGROUP('CPUQuota=50%'),
  'resources.open-files': 'start srt under prlimit --nofile=256',
  'tenancy.sequential': 'give each tenant its own allowWrite folders, and its own /tmp/claude',
};
