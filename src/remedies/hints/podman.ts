import { DOCKER } from './docker.ts';

const SUPERVISE = "put a supervisor in front that runs podman rm -f, such as sandproof's fixtures/docker/supervise.sh";

const DELEGATED = 'without root that needs cgroup v2, with the controller delegated';

/** Where its flags or defaults are not Docker's. */
export const PODMAN: Record<string, string> = {
  ...DOCKER,
  'filesystem.root-readonly':
    '--read-only, with --tmpfs for each folder that must be written and :ro on volumes; --read-only-tmpfs=false closes /run and /var/tmp',
  'filesystem.input-readonly': 'add :ro to the volume, and make any mount below it read-only on the host',
  'filesystem.kernel-files':
    'remove --privileged, --security-opt unmask and any mount of /proc or /sys, and add --user',
  'network.metadata': "--network none, or drop 169.254.0.0/16 and the other metadata addresses in the host's firewall",
  'network.host-service': "--network none; slirp4netns and pasta reach the host's addresses too",
  'identity.environment':
    'remove --env-host and the -e, --env-file, --secret or ENV that sets it, and add --http-proxy=false; or allow the name under contract.environment',
  'identity.syscalls':
    "--security-opt seccomp=FILE, with sandproof's fixtures/docker/seccomp.json; or list the group under contract.syscalls",
  'resources.processes': `--pids-limit; ${DELEGATED}`,
  'resources.memory': `--memory; ${DELEGATED}`,
  'resources.cpu': `--cpus; ${DELEGATED}`,
  'resources.inodes':
    "give each writable folder a volume in memory with nr_inodes, as in sandproof's fixtures/podman (--tmpfs refuses it)",
  'resources.output': '--log-driver k8s-file --log-opt max-size=1m, or --log-driver none; journald takes no size',
  'resources.deadline':
    '--timeout SECONDS, which conmon enforces up to 0.75 s late, so give 5 or more; timeout in front ends only the client',
  'lifecycle.cancel-during-fork': `a signal ends only the client: set supervisor.cancel to "podman rm -f -t 0 {id}" if your caller does that, or ${SUPERVISE}`,
  'lifecycle.supervisor-crash': `conmon keeps a container running without its client: ${SUPERVISE}`,
};
