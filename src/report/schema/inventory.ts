// The inventory: what the first launch finds that a sandbox has. Checks plan with it, and a report stores it.

import { Type } from 'typebox';
import {
  among,
  boolean,
  each,
  listOf,
  literal,
  mapOf,
  number,
  optional,
  orNull,
  publish,
  record,
  string,
  strings,
} from '../../base/schema.ts';
import { FOLDER_NAMES, LIMIT_NAMES } from '../../contract/names.ts';
import { FEATURES } from '../names.ts';

const mount = record({
  point: string,
  type: string,
  /**
   * `kernel` is the like of /proc, `device` a single harmless node, `memory` a tmpfs that is not the host's, and `image` the
   * root. `fresh` was made for the job and goes with it. `harness` is the probe, and `engine` the like of /etc/hosts.
   */
  origin: among(['kernel', 'device', 'memory', 'image', 'fresh', ...FOLDER_NAMES, 'harness', 'engine', 'host']),
  /** Whose files it shows. */
  owner: among(['kernel', 'sandbox', 'run', 'harness', 'engine', 'host']),
  /** Host paths that lead to it, where the host can tell. */
  sources: strings,
  /** The contract exposes it on purpose. */
  declared: boolean,
  /** A copy has an empty stand-in there, and `sources` name the real one. That is `per-job` if it looks to be made for each job. */
  standIn: optional(among(['shared', 'per-job'])),
  /** Only for a stand-in: whether the workload may read and write at the mount point, as `rw`. */
  access: optional(string),
  device: string,
  /** The folder of its filesystem that it shows. */
  root: string,
  readOnly: boolean,
  /** `folder`, `file`, `socket` and so on; `unreachable` if the workload cannot get to it. */
  kind: string,
  /** It lies below a folder that the workload can neither enter nor change. */
  shutAway: optional(boolean),
  /** By an access test at the mount point. */
  writable: boolean,
  /** Of noexec, nosuid and nodev. */
  flags: strings,
  /** What is written there goes with the job or with the run. */
  fillable: boolean,
  inMemory: boolean,
  /** A host path on the filesystem that takes its writes. Null for one of its own, or where the host cannot tell. */
  storage: orNull(string),
  /** The bounds that it sets itself, and the bytes in its filesystem. */
  ...each(['size', 'inodes', 'free', 'total'], orNull(number)),
  /** The bytes past which the engine ends the sandbox some time later. */
  evictsAt: orNull(number),
});

const identity = record({
  /** As the workload sees them, and as the host sees it or the process that carries it. */
  ...each(['uid', 'gid', 'hostUid'], orNull(number)),
  /** Only where it is carried: one of the processes that do so is root. */
  rootCarrier: optional(boolean),
  ...each(['capabilities', 'bounding'], orNull(strings)),
  ...each(['noNewPrivileges', 'seccomp'], orNull(boolean)),
  /** The AppArmor or SELinux label. */
  profile: orNull(string),
});

const interfaces = listOf(record({ name: string, address: string, prefix: number, loopback: boolean }));

const network = record({
  interfaces: orNull(interfaces),
  /** The default route has no destination. */
  routes: orNull(
    listOf(record({ family: number, destination: orNull(string), prefix: number, gateway: orNull(string) })),
  ),
  /**
   * Its own links that are up, with or without an address. Each leads to the `host` alone, to a `bridge` of the host's with
   * so many `neighbours` and no uplink, `beyond` the host onto one of its networks, or to somewhere `unknown`.
   */
  links: optional(
    orNull(
      listOf(
        record({
          name: string,
          type: string,
          leadsTo: among(['host', 'bridge', 'beyond', 'unknown']),
          neighbours: number,
        }),
      ),
    ),
  ),
  hostInterfaces: interfaces,
  hostNameServers: optional(strings),
  /** The workload is in the runner's network namespace. */
  shared: boolean,
  nameServers: orNull(strings),
  /** Names of the proxy variables that are set. */
  proxies: strings,
  /** Where the probe can dial its proxy. The port is `relay` if it is {gateway.port}, which differs for each launch. */
  proxy: Type.Union([
    record({ socket: string }),
    record({ address: string, port: Type.Union([number, literal('relay')]), variable: string }),
    Type.Null(),
  ]),
});

/** What the host can see of the sandbox, and what can be tried in it. */
const abilities = record({
  /** The sandbox runs on this machine, so our canaries and decoys are on its host. */
  sameHost: boolean,
  processesVisible: boolean,
  /** The host cannot see the workload's processes, but sees those that carry them, such as a hypervisor. */
  carried: boolean,
  /** The workload is carried, and talks to a kernel that is not the host's. */
  ownKernel: boolean,
  /** What a platform other than Linux may lack: a kernel's own interfaces, further processes, or usable sockets. */
  lacks: listOf(among(FEATURES)),
  /** The caller holds a process, and not a request to a service. */
  hasLauncher: boolean,
  /** The workload descends from the launcher: no daemon starts it. */
  direct: boolean,
  /** It runs in something that was there before the launch. */
  existing: boolean,
  /** Neither the host nor an engine could tell whether it does. */
  mayBeExisting: optional(boolean),
  /** It outlasts a job, but this run started it, so nothing else depends on it. */
  startedByRun: optional(boolean),
  /** The host cannot see a job, and hears nothing of it until it is over. */
  repliesLate: optional(boolean),
  /** It has no launcher, but its server was started with the caller's environment. */
  getsEnvironment: optional(boolean),
  /** Each launch gets a new container, which the run removes. */
  throwaway: boolean,
  /** The workload's parent was handed the probe's command line. */
  parentBelongs: boolean,
  /** It is not in the launcher's session, so it has none of the caller's terminal. */
  ownSession: boolean,
  /** It shares the runner's PID namespace. Null if the host may not look. */
  sharesPids: orNull(boolean),
  outputLandsWithCaller: boolean,
  /** The engine keeps all of the output in a file, however much there is. */
  unboundedLog: boolean,
  /** An engine lets it open only the devices in its /dev, whatever nodes its mounts hold. */
  confinesDevices: boolean,
});

const limits = record(each(LIMIT_NAMES, optional(number)));

export const inventorySchema = publish(
  record({
    abilities,
    /** Where the sandbox sees each of the run's folders. A folder's own placeholder means: at its host path. */
    points: record(each(FOLDER_NAMES, orNull(string))),
    identity,
    /** Only for a copy of a container: the original's settings that it lacks. */
    uncopied: optional(strings),
    /** An agent with no sandbox asks before each program, or its rules let it start none. */
    shell: optional(among(['asked', 'refused'])),
    /** Host groups that the workload kept when its launcher changed to another account. */
    strayGroups: listOf(number),
    /** Null when neither the probe nor the host could list them. */
    mounts: orNull(listOf(mount)),
    network,
    /** Names only. */
    environment: strings,
    /** The workload's working and home folders. */
    ownFolders: strings,
    kernel: orNull(string),
    /** Hard resource limits that differ from the runner's. */
    rlimits: mapOf(number),
    /** Swap is on top of memory, and `io` is in bytes written per second. Each is null when it is not limited. */
    cgroup: orNull(record(each(['processes', 'memory', 'swap', 'cpu', 'io'], orNull(number)))),
    /** What the configuration itself sets. */
    limits,
    /** Limits that may be set, but that neither the host nor an engine could read. */
    unreadLimits: optional(listOf(among(LIMIT_NAMES))),
    /** A limit on processes that nobody chose, where it is the only one. It is not among `limits`. */
    defaultProcesses: optional(record({ amount: number, of: among(['systemd', 'the engine']) })),
    /** The milliseconds by which the engine's own timer for the deadline may be late. */
    timerSlack: optional(number),
    /** What is tested: the contract's limits, or else those. */
    promised: limits,
    /** Host paths on the filesystems where its output is kept. */
    outputStorage: strings,
    /** Where the engine says that it has put tokens for its own API. */
    tokens: strings,
    /** Where the engine has put devices of the host's, and its rules for the nodes that the workload may make. */
    devices: optional(record({ paths: strings, rules: strings })),
    /**
     * Only for a sandbox that takes source code: the kinds of route that were tried, those that offer files or the network,
     * and the bindings and grants that may lead there and that no probe can try. `stores` keep data on the host's disk.
     */
    runtime: optional(
      record({
        tried: strings,
        stores: optional(strings),
        ...each(['files', 'network'], record({ routes: strings, untried: strings })),
      }),
    ),
  }),
);
