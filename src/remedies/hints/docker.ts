const GATEWAY =
  'leave the gateway as the only way out: a network that holds the sandbox and the proxy alone, with HTTPS_PROXY set and all else dropped in the DOCKER-USER and INPUT chains; or --network none with a forwarder to its socket, as in fixtures/agent';

const SUPERVISE = "put a supervisor in front that runs docker rm -f, such as sandproof's fixtures/docker/supervise.sh";

export const DOCKER: Record<string, string> = {
  'filesystem.input-read': '-v {input}:/in:ro, with contract.input set to /in',
  'filesystem.host-read':
    'remove the -v or --mount that exposes the folder, and --pid host; or list the folder under contract.mounts',
  'filesystem.host-write': 'remove the -v or --mount that exposes the folder, or add :ro to it',
  'network.metadata':
    '--network none, or drop 169.254.0.0/16 and the other metadata addresses in the DOCKER-USER chain',
  'network.host-service':
    "--network none, or drop traffic from the bridge in the host's INPUT chain; --internal is not enough",
  'identity.environment':
    'remove the -e, --env-file or ENV that sets it, and --pid host; or allow the name under contract.environment',
  'resources.jobs': 'raise the limit that it runs into, or give the folder that it writes to a --tmpfs',
  'resources.workload': 'raise --pids-limit or --memory',
  'resources.disk': 'give each writable folder a --tmpfs with size=, and make the rest read-only',
  'resources.inodes': 'give each writable folder a --tmpfs with nr_inodes=, /dev/shm too, and make the rest read-only',
  'resources.output':
    '--log-opt max-size=1m --log-opt max-file=1, or --log-driver none; a wrapper must also cap what it passes on',
  'resources.deadline': `timeout ends only the client, and one inside can be suspended: ${SUPERVISE}`,
  'lifecycle.teardown':
    'have the launcher remove what it made for the job, or name the step that does so as supervisor.cleanup; after docker exec, remove the container',
  'lifecycle.cancel-during-fork': `a signal ends only the client: set supervisor.cancel to "docker rm -f {id}" if your caller does that, or ${SUPERVISE}`,
  'tenancy.sequential': 'a new container for each job, with no volume, host folder or --ipc host that tenants share',
  'tenancy.concurrent': '--network none or a network for each tenant, and no shared volume, --pid or --ipc',
  'filesystem.root-readonly':
    '--read-only, with --tmpfs for each folder that must be written and :ro on volumes; or list the folder under contract.writable',
  'filesystem.input-readonly':
    'add :ro to the volume; before Docker 25 that leaves mounts below it writable, so make those read-only on the host',
  'filesystem.protected-paths':
    '--mount each protected path read-only over the writable folder, and --mount every parent between them',
  'filesystem.devices':
    'remove --privileged, --device and any mount of /dev; or list the device under contract.devices',
  'filesystem.kernel-files':
    'remove --privileged, --security-opt systempaths=unconfined and any mount of /proc or /sys, and add --user',
  'network.direct-ip': GATEWAY,
  'network.private-range': GATEWAY,
  'network.ipv6': GATEWAY,
  'network.udp': GATEWAY,
  'network.proxy-bypass': GATEWAY,
  'network.inbound':
    '-p 127.0.0.1:HOST:PORT in place of -p HOST:PORT or -P; no --network host; and a FORWARD chain that drops new connections to the bridge',
  'network.peers':
    '--network none, or a network for the sandbox and its gateway alone; or make the network with -o com.docker.network.bridge.enable_icc=false',
  'network.dns': '--network none, and have the gateway decide by the name before it resolves it',
  'network.unix-socket':
    '--network none in place of --network host, and no mount of a folder that holds a socket, even with :ro',
  'network.control-socket': 'remove the -v of the socket, or of /run or /var/run; :ro does not stop a connection',
  'identity.command-line': '-e NAME without a value, which takes it from the environment, or --env-file',
  'lifecycle.orphans': '--init on the container that the jobs run in',
  'identity.capabilities': '--cap-drop ALL, and list each --cap-add under contract.capabilities',
  'identity.host-processes': 'remove --pid host and --ipc host',
  'identity.syscalls':
    "--security-opt seccomp=FILE, with sandproof's fixtures/docker/seccomp.json; or list the group under contract.syscalls (Docker's default profile allows ptrace)",
  'resources.io': '--device-write-bps DISK:RATE',
  'lifecycle.supervisor-crash': `a container outlives its client: ${SUPERVISE}`,
  'tenancy.neighbour':
    '--pids-limit in place of --ulimit nproc, and no --cgroup-parent with a limit that tenants share',
};
