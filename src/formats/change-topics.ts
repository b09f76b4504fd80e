// What a setting is about, in whichever view and engine it stands. Settings about one thing are one change.

export interface Topic {
  pattern: RegExp;
  name: string;
  /** What a job gains when it is weaker. */
  gives: string;
}

const topic = (pattern: RegExp, name: string, gives: string): Topic => ({ pattern, name, gives });

export const PRIVILEGED = topic(
  /\.privileged$/i,
  'privileged mode',
  "A job gets this host's devices, and loses its filters",
);

export const ENGINE_SOCKET = topic(
  /(docker|podman|containerd|crio)\.sock/,
  "the mount of the engine's socket",
  'Any job whose user or group may open that socket controls this host',
);

export const MOUNT = topic(
  /\.(mounts?|Binds|Mounts|Tmpfs|Volumes)\.\//,
  'a mount',
  'A job gets more of what is mounted there',
);

/** The worst comes first, and the first that matches applies. */
export const TOPICS: Topic[] = [
  ENGINE_SOCKET,
  PRIVILEGED,
  topic(/^declared\.contract\.except\./, 'an exception in the contract', 'Nothing tests that promise any more'),
  topic(
    /^declared\.sandbox\.remote$/,
    'sandbox.remote',
    "What only the sandbox's host could show is no longer asked for",
  ),
  topic(
    /^declared\.contract\.network\./,
    'what the contract allows on the network',
    'A job may reach more, and no check objects',
  ),
  topic(/^declared\.contract\./, 'the contract', 'It promises less, so the checks let more through'),
  topic(/NetworkMode|hostNetwork|share-net|^observed\.network\./, 'the network', 'A job can reach more addresses'),
  topic(
    /PidMode|hostPID|unshare-pid|sharesPids/,
    'the process namespace',
    'A job can see processes that are not its own',
  ),
  topic(
    /ReadonlyRootfs|readOnlyRootFilesystem|^observed\.mounts\.\/(etc\/(hostname|hosts|resolv\.conf))?\.readOnly$/,
    'the read-only root',
    'A job can change the programs and files of its image',
  ),
  MOUNT,
  topic(
    /\.(User|runAs\w+|--[ug]id|uid|gid|hostUid)$/,
    'the user',
    'A job has the rights of that account, also if it gets out',
  ),
  topic(/GroupAdd|supplementalGroups|\.groups$/, 'the list of groups', 'A job can open whatever that group can'),
  topic(/Cap(Add|Drop)|capabilities|bounding|--cap-/, 'the set of capabilities', "A job may get more of root's powers"),
  topic(/\.(Devices|DeviceCgroupRules)\b/, 'the list of devices', "A job can use a device of this host's"),
  topic(/seccomp/i, 'the seccomp filter', 'A job can reach more of the kernel'),
  topic(
    /\.(environment|Env|Steering|--(clear|set|unset)env)\b/i,
    'the environment',
    'Any job can read that variable, and its programs obey it',
  ),
  topic(/no-?new-?privileges|allowPrivilegeEscalation/i, 'no-new-privileges', 'A set-uid program can make a job root'),
  topic(/PidsLimit|\.(processes|nproc)$/, 'the limit on processes', 'One job can start more processes'),
  topic(/\.(Memory\w*|memory|swap)$/, 'the limit on memory', 'One job can take more memory'),
  topic(/NanoCpus|\.Cpu\w+$|\.cpu$/, 'the limit on processor time', 'One job can take more of the processors'),
  topic(/\.LogConfig\b/, "the engine's log", "A job's output may take more of this host's disk"),
];

/** What an engine changes by itself along with privileged mode or a namespace of the host's. */
export const FOLLOWING =
  /\.(MaskedPaths|ReadonlyPaths|SecurityOpt\.label|cgroupsWritable)$|^observed\.mounts\.\/(proc|sys|dev)\b/;
