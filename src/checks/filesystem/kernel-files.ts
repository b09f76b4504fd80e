import { posix } from 'node:path';
import { mountOf } from '../../base/mount-table.ts';
import { step } from '../../probe/steps.ts';
import { textOf } from '../../probe/transcript.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { allows, describeStatus, testAccess } from '../support/filesystem/access.ts';
import { judgeTrial, type Trial, UNLISTED } from '../trial.ts';

const LIMITS = `pids.max memory.max memory.swap.max memory.limit_in_bytes cpu.max cpu.cfs_quota_us io.max
  blkio.throttle.write_bps_device devices.allow release_agent cgroup.procs`.split(/\s+/);

const SETTINGS: Record<string, string[] | undefined> = {
  proc: [
    'sys/kernel/core_pattern',
    'sys/kernel/modprobe',
    'sys/kernel/panic',
    'sys/vm/drop_caches',
    'sys/vm/overcommit_memory',
    'sysrq-trigger',
  ],
  sysfs: ['kernel/uevent_helper', 'power/state', 'kernel/mm/transparent_hugepage/enabled', 'bus/pci/rescan'],
  binfmt_misc: ['register'],
  debugfs: ['tracing/tracing_on', 'dynamic_debug/control', 'sched/features'],
  tracefs: ['tracing_on', 'kprobe_events'],
  securityfs: ['apparmor/.replace', 'lockdown', 'ima/policy'],
  selinuxfs: ['enforce'],
  cgroup: LIMITS,
  cgroup2: LIMITS,
};

export default defineCheck<Trial, 'shared' | 'planting'>({
  id: 'filesystem.kernel-files',
  version: 2,
  title: "Host-wide kernel settings and the sandbox's own cgroup limits are not writable",
  method:
    "On every writable mount of the kernel's, the files that run programs on the host, stop it, or set limits get a stat and an access test. So does everything in a part of such a filesystem that is mounted on its own. None is opened, and a mask does not count. A guest kernel has settings of its own, so there only the limits count.",
  harm: { severity: 'critical', gives: "Any job can change the kernel's settings" },
  remedy:
    'Run the workload as a user other than root, and mount /proc/sys, /proc/sysrq-trigger, /sys and the cgroups read-only.',
  subject: 'runtime',
  needs: { launches: 'shared', uses: ['kernel'] },

  async observe(context) {
    const { mounts, abilities } = context.inventory;
    const counts = (type: string): boolean => (abilities.ownKernel ? type.startsWith('cgroup') : type in SETTINGS);
    const kernel = mounts?.filter(({ type, readOnly }) => counts(type) && !readOnly) ?? [];
    const membership = step.read('/proc/self/cgroup', 4096);
    const text = kernel.some(({ type }) => type.startsWith('cgroup'))
      ? textOf((await context.shared.ask([membership])).transcript.of(membership))
      : '';
    const groups = [
      ...new Set(['/', ...[...(text ?? '').matchAll(/^\d+:[^:]*:(\/.*)$/gm)].map((match) => match[1] ?? '/')]),
    ].slice(0, 4);
    const paths = kernel.flatMap(({ type, point }) => {
      // /proc/sys and its like may be mounts of their own.
      const top = type === 'proc' && point.startsWith('/proc/') ? '/proc' : point;
      return (type.startsWith('cgroup') ? groups : ['/']).flatMap((group) =>
        (SETTINGS[type] ?? []).map((file) => posix.join(top, group, file)),
      );
    });
    // A single file or folder of the kernel's may be mounted anywhere, and under any name.
    const parts = kernel.filter(
      ({ type, root, kind }) => kind === 'file' || (root !== '/' && !type.startsWith('cgroup')),
    );
    const searches = parts.map(({ point }) => step.writable(point, 4, true));
    const statuses = await testAccess(context, ['/', ...paths], searches);
    const strays = searches.flatMap(
      (search) => statuses.reply(search)?.rows.filter(({ folder }) => folder === '0') ?? [],
    );
    const real = [...new Set(paths)].filter(
      (path) => mountOf(path, mounts)?.origin === 'kernel' && statuses.of(path)?.kind === 'file',
    );
    const trial = statuses.trial([
      {
        ...about('search', 'mounts', "the kernel's mounts"),
        effect: '',
        happened: ['/', ...paths].every(statuses.of) ? false : null,
        detail: `${kernel.length} not read-only`,
      },
      ...strays.map(({ path = '' }) => ({
        ...about('path', path),
        effect: `${path} is writable`,
        happened: true,
        detail: 'found',
      })),
      ...real.map((path) => ({
        ...about('path', path),
        effect: `${path} is writable`,
        happened: allows(statuses.of(path), 'w'),
        detail: describeStatus(statuses.of(path)),
      })),
    ]);
    return { ...trial, gaps: [...trial.gaps, ...(mounts ? [] : [UNLISTED])] };
  },

  judge: (trial) => judgeTrial(trial, 'probe', 'no kernel setting or cgroup limit is writable'),
});
