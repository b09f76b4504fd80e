// Which limits a sandbox has, and whether anybody chose them.
import type { Limits } from '../../contract/types.ts';
import type { Inventory } from '../../report/types.ts';

export interface LimitSources extends Pick<Inventory, 'cgroup' | 'rlimits'> {
  /** What only the engine or the command line shows. */
  described: Limits;
  /** What the engine says that it has set in the cgroup. */
  accepted: Limits;
  /** The limit on processes that the engine sets when the line has none, if that is the one in force. */
  engineDefault: number | undefined;
  /** The most tasks that the machine allows. Null where systemd does not run it. */
  systemTasks: number | null;
}

/** systemd gives each unit the first share of those tasks, and each user's slice the second. */
const SYSTEMD_SHARES = [0.15, 0.33];

function defaultIn(
  amount: number | undefined,
  { engineDefault, systemTasks }: LimitSources,
): Inventory['defaultProcesses'] {
  if (!amount) return undefined;
  if (amount === engineDefault) return { amount, of: 'the engine' };
  const isSystemds = systemTasks && SYSTEMD_SHARES.some((share) => Math.abs(amount - systemTasks * share) <= 1);
  return isSystemds ? { amount, of: 'systemd' } : undefined;
}

/** Where the cgroup cannot be seen, what the engine accepted is the limit to test. */
export function limitsFrom(sources: LimitSources): Pick<Inventory, 'limits' | 'defaultProcesses'> {
  const { cgroup, rlimits, described, accepted } = sources;
  const group = cgroup ?? accepted;
  const byDefault = defaultIn(group.processes ?? undefined, sources);
  const ofUser =
    (rlimits.processes ?? 0) < (byDefault?.amount ?? Number.POSITIVE_INFINITY) ? rlimits.processes : undefined;
  const found = {
    processes: (byDefault ? undefined : group.processes) ?? ofUser,
    memory: group.memory,
    cpu: group.cpu,
    io: cgroup?.io,
    // An engine's own generous default is nobody's promise.
    openFiles: (rlimits.openFiles ?? 0) < 65_536 ? rlimits.openFiles : undefined,
  };
  const limits = { ...Object.fromEntries(Object.entries(found).filter(([, value]) => value)), ...described };
  return { limits, ...(byDefault && !limits.processes && { defaultProcesses: byDefault }) };
}
