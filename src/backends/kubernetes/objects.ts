// The parts of Kubernetes objects that are read here. Every other field is carried along untouched.
export type Labels = Record<string, string>;

export interface Metadata {
  name?: string;
  namespace?: string;
  uid?: string;
  labels?: Labels;
  annotations?: Labels;
  ownerReferences?: object[];
}

export interface Container {
  name: string;
  image?: string;
  command?: string[];
  args?: string[];
  volumeMounts?: { name: string; mountPath: string; subPath?: string; readOnly?: boolean }[];
  resources?: { limits?: Record<string, string | undefined> };
  terminationMessagePath?: string;
  [field: string]: unknown;
}

export interface Volume {
  name: string;
  hostPath?: { path: string; type?: string };
  emptyDir?: { medium?: string; sizeLimit?: string | undefined };
  projected?: { sources?: { serviceAccountToken?: { path: string } }[] };
  [kind: string]: unknown;
}

export interface Requirement {
  key: string;
  operator: string;
  values?: string[];
}

export interface NodeTerm {
  matchExpressions?: Requirement[];
  matchFields?: Requirement[];
}

export interface Affinity {
  nodeAffinity?: { requiredDuringSchedulingIgnoredDuringExecution?: { nodeSelectorTerms?: NodeTerm[] } | undefined };
}

export interface PodSpec {
  containers: Container[];
  initContainers?: Container[];
  volumes?: Volume[];
  affinity?: Affinity;
  nodeName?: string;
  readinessGates?: { conditionType: string }[];
  activeDeadlineSeconds?: number;
  terminationGracePeriodSeconds?: number;
  [field: string]: unknown;
}

export interface Explained {
  reason?: string;
  message?: string;
}

export interface ContainerStatus {
  name: string;
  imageID?: string;
  containerID?: string;
  state?: { waiting?: Explained; running?: object; terminated?: Explained & { exitCode: number } };
}

export interface Pod {
  metadata: Metadata;
  spec: PodSpec;
  status?: Explained & {
    phase?: string;
    podIPs?: { ip: string }[];
    conditions?: (Explained & { type: string; status: string })[];
    containerStatuses?: ContainerStatus[];
    initContainerStatuses?: ContainerStatus[];
  };
}

export interface ClusterNode {
  metadata: { name: string };
  status?: { nodeInfo?: Record<string, string>; conditions?: { type: string; status: string }[] };
}

/** Everything that a run creates has this label, with the run's id. */
export const RUN_LABEL = 'sandproof.run';
/** The name of the probe's volume, and of the readiness gate that nothing ever opens. */
export const OURS = 'sandproof-probe';
/** The volume that admission adds for the service account's token. Its name ends differently in every pod. */
export const TOKEN_VOLUME = /^kube-api-access-[a-z0-9]{5}$/;

export const containerIn = ({ containers }: PodSpec, name: string): Container | undefined =>
  containers.find((container) => container.name === name);

export const statusIn = (pod: Pod | null, name: string): ContainerStatus | undefined =>
  pod?.status?.containerStatuses?.find((status) => status.name === name);

/** The older way to give a container a security profile. The container's name follows. */
export const PROFILE_ANNOTATION = /^container\.(apparmor|seccomp)\.security\.\w+\.kubernetes\.io\//;
