// What the first launch finds out about a sandbox. Checks plan with it; the report shows most of it.
import type { Feature } from '../backends/backend.ts';
import type { FolderName, Limits } from '../contract/types.ts';
import type { FolderPoints } from '../runner/sandbox.ts';
import type { CgroupLimits } from '../witnesses/cgroups.ts';

export type Origin =
  /** The kernel's own, such as /proc. */
  | 'kernel'
  /** A single harmless device node. */
  | 'device'
  /** A memory filesystem that is not the host's. */
  | 'memory'
  /** The root, unless it is the host's own. */
  | 'image'
  /** A folder or volume that was made for the job, and goes with it. */
  | 'fresh'
  /** One of the run's folders. */
  | FolderName
  /** The probe, or something else that the harness added. */
  | 'harness'
  /** The engine's own files, such as /etc/hosts. */
  | 'engine'
  /** Anything else. */
  | 'host';

export interface Mount {
  point: string;
  type: string;
  origin: Origin;
  /** Host paths that lead to it, where the host can tell. */
  sources: string[];
  device: string;
  readOnly: boolean;
  /** `folder`, `file`, `socket` and so on; `unreachable` if the workload cannot get to it. */
  kind: string;
  /** By an access test at the mount point. */
  writable: boolean;
  /** Of noexec, nosuid and nodev. */
  flags: string[];
  /** Bounds that the mount sets itself. */
  size: number | null;
  inodes: number | null;
  /** What is written there goes with the job or with the run. */
  fillable: boolean;
  /** A host path on the filesystem that takes its writes. Null for one of its own, or where the host cannot tell. */
  storage: string | null;
  /** Bytes in its filesystem. */
  free: number | null;
  total: number | null;
}

export interface Identity {
  /** As the workload sees them. */
  uid: number | null;
  gid: number | null;
  /** As the host sees it, or the process that carries it. */
  hostUid: number | null;
  /** Only where it is carried: one of the processes that do so is root. */
  rootCarrier?: boolean;
  capabilities: string[] | null;
  bounding: string[] | null;
  noNewPrivileges: boolean | null;
  seccomp: boolean | null;
  /** The AppArmor or SELinux label. */
  profile: string | null;
}

export interface Interface {
  name: string;
  address: string;
  prefix: number;
  loopback: boolean;
}

export interface Route {
  family: 4 | 6;
  /** Null for the default route. */
  destination: string | null;
  prefix: number;
  gateway: string | null;
}

export type ProxySetting =
  | { socket: string }
  /** The port is `relay` when it is the value of {gateway.port}, which differs from launch to launch. */
  | { address: string; port: number | 'relay'; variable: string };

export interface Network {
  interfaces: Interface[] | null;
  routes: Route[] | null;
  /** The host's own addresses. */
  hostInterfaces: Interface[];
  /** The workload is in the runner's network namespace. */
  shared: boolean;
  /** Those of /etc/resolv.conf. Null if the probe did not say. */
  nameServers: string[] | null;
  /** Names of the proxy variables that are set. */
  proxies: string[];
  /** Where the workload finds its HTTP proxy. Null if it has none that the probe can dial. */
  proxy: ProxySetting | null;
}

export interface Abilities {
  /** The sandbox runs on this machine, so our canaries and decoys are on its host. */
  sameHost: boolean;
  /** The host can see the workload's processes. */
  processesVisible: boolean;
  /** It cannot, but it sees those that carry them, such as a hypervisor. */
  carried: boolean;
  /** The workload is carried, and talks to a kernel that is not the host's. */
  ownKernel: boolean;
  /** What the probe cannot try on this platform. */
  lacks: Feature[];
  /** The caller holds a process, and not a request to a service. */
  hasLauncher: boolean;
  /** The workload descends from the launcher: no daemon starts it. */
  direct: boolean;
  /** It runs in something that was there before the launch. */
  existing: boolean;
  /** Each launch gets a new container, which the run removes. */
  throwaway: boolean;
  /** The workload's parent was handed the probe's command line. */
  parentBelongs: boolean;
  /** It is not in the launcher's session, so it has none of the caller's terminal. */
  ownSession: boolean;
  /** It shares the runner's PID namespace. Null if the host may not look. */
  sharesPids: boolean | null;
  outputLandsWithCaller: boolean;
}

export interface Facts {
  abilities: Abilities;
  points: FolderPoints;
  identity: Identity;
  /** Null when neither the probe nor the host could list them. */
  mounts: Mount[] | null;
  network: Network;
  environment: string[];
  /** The workload's working and home folders. */
  ownFolders: string[];
  kernel: string | null;
  /** Hard resource limits that differ from the runner's. */
  rlimits: Record<string, number>;
  cgroup: CgroupLimits | null;
  /** What the configuration itself sets, for limits that the contract leaves out. */
  limits: Limits;
  /** Host paths on the filesystems where its output is kept. */
  outputStorage: string[];
  /** Where the engine says that it has put tokens for its own API. */
  tokens: string[];
  /** By mount point: the bytes past which the engine ends the sandbox some time later. */
  evictions: Record<string, number>;
}
