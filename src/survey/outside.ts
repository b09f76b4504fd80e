// What the host can tell about a probe while it holds still.
import { markOf } from '../probe/protocol.ts';
import type { Job } from '../runner/job.ts';
import { type CgroupLimits, cgroupLimitsOf } from '../witnesses/cgroups.ts';
import { type MountEntry, parseMounts } from '../witnesses/mountinfo.ts';
import type { ProbeProcess, ProcessWatch } from '../witnesses/process-watch.ts';
import { ancestorsOf, isAlive, namespaceOf, readProcess, readText, uidOf } from '../witnesses/procfs.ts';

export interface Outside {
  uid: number | null;
  direct: boolean;
  existing: boolean;
  parentBelongs: boolean;
  ownSession: boolean;
  /** Null when the host may not look. */
  sharesNetwork: boolean | null;
  sharesPids: boolean | null;
  cgroup: CgroupLimits;
  mounts: MountEntry[];
}

/** A mount's id is unique to its namespace, and unlike the namespace's own it is open to any reader. */
const firstMount = (pid: number | 'self'): string | undefined => readText(`/proc/${pid}/mountinfo`)?.split(' ', 1)[0];

/** Whether something that ran before the run shares the probe's mounts, and they are not simply the runner's. */
function isExisting(probe: ProbeProcess, watch: ProcessWatch): boolean {
  const group = readText(`/proc/${probe.pid}/cgroup`);
  const mounts = firstMount(probe.pid);
  if (!mounts || mounts === firstMount('self')) return false;
  const namespace = namespaceOf(probe.pid, 'mnt');
  return watch.earlier().some((pid) => {
    if (namespace) return namespaceOf(pid, 'mnt') === namespace;
    return readText(`/proc/${pid}/cgroup`) === group && firstMount(pid) === mounts;
  });
}

/** Null if the probe ended before all of it had been read. */
export function lookFromOutside(job: Job, probe: ProbeProcess, watch: ProcessWatch): Outside | null {
  const ancestors = ancestorsOf(probe);
  const shares = (kind: 'net' | 'pid'): boolean | null => {
    const namespace = namespaceOf(probe.pid, kind);
    return namespace === null ? null : namespace === namespaceOf('self', kind);
  };
  const launcher = job.launcher.pid === null ? null : readProcess(job.launcher.pid);
  const outside = {
    uid: uidOf(probe.pid),
    direct: [probe, ...ancestors].some(({ pid }) => pid === job.launcher.pid),
    existing: isExisting(probe, watch),
    parentBelongs: readText(`/proc/${probe.parent}/cmdline`)?.includes(markOf(job.tag)) ?? false,
    ownSession: probe.session !== (launcher?.session ?? job.launcher.pid),
    sharesNetwork: shares('net'),
    sharesPids: shares('pid'),
    cgroup: cgroupLimitsOf(probe.pid),
    mounts: parseMounts(readText(`/proc/${probe.pid}/mountinfo`)),
  };
  return isAlive(probe) ? outside : null;
}
