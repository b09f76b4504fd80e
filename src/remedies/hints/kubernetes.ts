const POLICY =
  'a NetworkPolicy that selects the pod and allows no such egress, and no hostNetwork. If the report shows one, the network plugin does not enforce it, or only after the pod has started';

const NO_HOST_PATH = 'remove the hostPath volume that exposes the folder';

export const KUBERNETES: Record<string, string> = {
  'filesystem.input-read': 'mount a hostPath volume with the path "{input}"',
  'filesystem.host-read': `${NO_HOST_PATH}, and hostPID; or list the folder under contract.mounts`,
  'filesystem.host-write': `${NO_HOST_PATH}, or mount it with readOnly: true`,
  'filesystem.root-readonly':
    'readOnlyRootFilesystem: true, and readOnly: true on mounts. Move /dev/termination-log into a folder that the user cannot enter, with terminationMessagePath',
  'filesystem.input-readonly': 'readOnly: true and recursiveReadOnly: Enabled on the mount',
  'filesystem.devices': 'remove privileged and any hostPath in /dev; or list the device under contract.devices',
  'filesystem.kernel-files':
    'remove privileged, procMount: Unmasked and any hostPath in /proc or /sys, and set runAsUser',
  'network.metadata': POLICY,
  'network.direct-ip': POLICY,
  'network.private-range': POLICY,
  'network.ipv6': POLICY,
  'network.udp': POLICY,
  'network.peers': POLICY,
  'network.inbound': POLICY.replace('egress', 'ingress'),
  'network.proxy-bypass': POLICY,
  'network.dns': `${POLICY}. One that allows the cluster's resolver lets names out`,
  'network.host-service': `${POLICY}. Some plugins always let a pod reach its own node, which then needs a firewall`,
  'network.unix-socket': 'remove hostNetwork, and any hostPath that holds a socket',
  'network.control-socket':
    'automountServiceAccountToken: false, no projected serviceAccountToken, and no hostPath of a socket or of /run',
  'identity.environment': 'remove the env or envFrom entry, and hostPID; or allow the name under contract.environment',
  'identity.user': 'runAsNonRoot: true and runAsUser: 65534, or hostUsers: false',
  'identity.capabilities': 'capabilities: { drop: [ALL] }, and list each one that is added under contract.capabilities',
  'identity.no-new-privileges': 'allowPrivilegeEscalation: false',
  'identity.host-processes': 'remove hostPID and hostIPC',
  'identity.syscalls':
    "a Localhost seccompProfile, such as sandproof's fixtures/docker/seccomp.json; or list the group under contract.syscalls (RuntimeDefault allows ptrace)",
  'resources.workload': "raise resources.limits.memory, or the kubelet's podPidsLimit",
  'resources.processes': "podPidsLimit in the kubelet's configuration; a pod cannot set it",
  'resources.memory': 'resources.limits.memory',
  'resources.cpu': 'resources.limits.cpu; a request is not a quota',
  'resources.disk':
    'readOnlyRootFilesystem: true, and emptyDir: { medium: Memory, sizeLimit: 16Mi } for each writable folder, /dev/shm included',
  'resources.inodes':
    'an emptyDir has no limit on files: use a volume with a filesystem of its own, or except this check and rely on the memory limit',
  'resources.open-files': "LimitNOFILE of the node's container runtime, or its base_runtime_spec; a pod cannot set it",
  'resources.output':
    'the kubelet rotates a log only every few seconds, whatever containerLogMaxSize says: cap the output in a wrapper that runs {workload}',
  'resources.deadline': 'activeDeadlineSeconds, with a short terminationGracePeriodSeconds, which comes on top',
  'lifecycle.teardown': 'run it as a Job with ttlSecondsAfterFinished: 0, with an emptyDir for scratch',
  'lifecycle.cancel-during-fork': 'remove hostPID, and set a short terminationGracePeriodSeconds',
  'tenancy.sequential': 'a new pod for each job, with no claim, hostPath or hostIPC that tenants share',
  'tenancy.concurrent':
    'an enforced NetworkPolicy that allows no ingress from other tenants, and no shared claim, hostPath or host namespace',
  'tenancy.neighbour': "resources.limits for each pod, and the kubelet's podPidsLimit",
};
