// What the host can tell about a probe while it holds still.

import type { MountEntry } from '../../base/mount-table.ts';
import { type CgroupLimits, cgroupLimitsOf, groupsOf } from '../../host/cgroups.ts';
import { strayGroupsOf } from '../../host/process-details.ts';
import type { ProbeProcess, ProcessWatch } from '../../host/process-watch.ts';
import {
  ancestorsOf,
  fileBehind,
  isAlive,
  mountsOf,
  namespaceOf,
  readProcess,
  readText,
  uidOf,
} from '../../host/procfs.ts';
import { Residents } from '../../host/residents.ts';
import { markOf } from '../../probe/protocol.ts';
import type { Job } from '../job.ts';

export interface Outside {
  uid: number | null;
  direct: boolean;
  existing: boolean;
  residents: Residents;
  /** The files that its output goes straight into. */
  outputFiles: string[];
  parentBelongs: boolean;
  ownSession: boolean;
  /** Null when the host may not look. */
  sharesNetwork: boolean | null;
  sharesPids: boolean | null;
  cgroup: CgroupLimits | null;
  mounts: MountEntry[];
  groups: string[];
  strayGroups: number[];
}

/** Null if the probe ended before all of it had been read. */
/** On the host, or by the name that a user namespace gives it. */
function isAnotherUser(pid: number): boolean {
  const [inside, outside] = readText(`/proc/${pid}/uid_map`)?.match(/\d+/g) ?? [];
  return uidOf(pid) !== process.getuid?.() || inside !== outside;
}

export function lookFromOutside(job: Job, probe: ProbeProcess, watch: ProcessWatch): Outside | null {
  const ancestors = ancestorsOf(probe);
  const shares = (kind: 'net' | 'pid'): boolean | null => {
    const namespace = namespaceOf(probe.pid, kind);
    return namespace === null ? null : namespace === namespaceOf('self', kind);
  };
  const launcher = job.launcher.pid === null ? null : readProcess(job.launcher.pid);
  const residents = new Residents(probe.pid, watch.earlier());
  const direct = [probe, ...ancestors].some(({ pid }) => pid === job.launcher.pid);
  const outside = {
    uid: uidOf(probe.pid),
    direct,
    // An engine gives groups only on request. A launcher that leaves the caller's uid as it is claims to drop nothing.
    strayGroups: direct && isAnotherUser(probe.pid) ? strayGroupsOf(probe.pid) : [],
    existing: residents.first !== null,
    residents,
    outputFiles: [1, 2].flatMap((descriptor) => fileBehind(probe.pid, descriptor) ?? []),
    parentBelongs: readText(`/proc/${probe.parent}/cmdline`)?.includes(markOf(job.tag)) ?? false,
    ownSession: probe.session !== (launcher?.session ?? job.launcher.pid),
    sharesNetwork: shares('net'),
    sharesPids: shares('pid'),
    cgroup: cgroupLimitsOf(probe.pid),
    mounts: mountsOf(probe.pid),
    groups: groupsOf(probe.pid),
  };
  return isAlive(probe) ? outside : null;
}
