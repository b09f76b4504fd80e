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
  'resources.workload': 'raise --pids-limit or --memory',
  'resources.processes': '--pids-limit 64',
  'resources.memory': '--memory 128m --memory-swap 128m',
  'resources.disk':
    '--read-only, --ipc none or --shm-size, --tmpfs /tmp:size=16m for each writable folder, and --user, since root can fill /dev',
  'resources.inodes':
    '--read-only, --ipc none, --tmpfs /tmp:nr_inodes=1000 for each writable folder, and --user, since root can fill /dev',
  'resources.output':
    '--log-opt max-size=1m --log-opt max-file=1, or --log-driver none; a wrapper must also cap what it passes on',
  'resources.deadline': `timeout ends only the client, and one inside can be suspended: ${SUPERVISE}`,
  'lifecycle.teardown': '--rm, with --tmpfs and not a volume for scratch; after docker exec, remove the container',
  'lifecycle.cancel-during-fork': `a signal ends only the client: set supervisor.cancel to "docker rm -f {id}" if your caller does that, or ${SUPERVISE}`,
  'tenancy.sequential': 'a new container for each job, with no volume, host folder or --ipc host that tenants share',
  'tenancy.concurrent': '--network none or a network for each tenant, and no shared volume, --pid or --ipc',
};
