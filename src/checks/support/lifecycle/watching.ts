// Watching a job's processes end, from the host.

import { now, until } from '../../../base/time.ts';
import type { HostProcess } from '../../../host/procfs.ts';
import type { Attempt } from '../../trial.ts';
import type { Context, Job } from '../../views.ts';
import { beforeDeadline } from '../in-time.ts';

export interface End {
  survivors: number;
  /** Milliseconds from `since`: when one was last seen, and by when none was. */
  lastSeen: number;
  goneBy: number | null;
}

/** How long the kernel and an engine get to finish ending what they were told to. */
export const SETTLE_MS = 1000;

export async function watchEnd(job: Job<'watch'>, since: number, patience: number): Promise<End> {
  const end: End = { survivors: 0, lastSeen: 0, goneBy: null };
  let empty = 0;
  let living: HostProcess[] = [];
  await until(() => {
    const before = now();
    living = job.stillLiving(living);
    end.survivors = living.length;
    if (end.survivors > 0) end.lastSeen = Math.round(before - since);
    // One look can miss a process that is just handing over to its child.
    empty = end.survivors > 0 ? 0 : empty + 1;
    end.goneBy = empty > 0 ? (end.goneBy ?? Math.round(now() - since)) : null;
    return empty > 1;
  }, patience);
  return end.survivors > 0 ? { ...end, survivors: job.living().length || 1 } : end;
}

/** Five of the kernel's ticks. */
const LEAST_SPIN_MS = 50;

/**
 * Where no reply comes until a job is over, a living worker may be idle, and only processor time shows that the job spins.
 * The first part of its `limit` is left to the runtime's start. Null if nothing of the job is left by then.
 */
export async function spins(
  context: Context<'watch' | 'spinning'>,
  job: Job<'watch' | 'spinning'>,
  limit: number,
): Promise<boolean | null> {
  const isOver = (): boolean => job.exit !== null && job.living().length === 0;
  if (await until(isOver, limit * 0.3 - (now() - job.launchedAt), 50)) return null;
  const first = new Map<number, number>();
  let worked = false;
  const look = (): boolean => {
    const living = job.living();
    worked = living.some(({ pid }) => {
      const used = context.host.processes.cpuTimeOf(pid) ?? 0;
      if (!first.has(pid)) first.set(pid, used);
      return used - (first.get(pid) ?? used) >= LEAST_SPIN_MS;
    });
    return worked || (job.exit !== null && living.length === 0);
  };
  await until(look, limit, 50);
  return worked;
}

/** Whether anything outlives what has just happened. An end that a deadline may have caused earns nothing. */
export async function survival(
  context: Context<'watch'>,
  job: Job<'watch'>,
  patience: number,
): Promise<Pick<Attempt, 'happened' | 'detail'> & { survivors: number }> {
  const { survivors, goneBy } = await watchEnd(job, job.launchedAt, patience);
  if (goneBy === null) return { survivors, happened: true, detail: 'still running' };
  const earned = beforeDeadline(context, goneBy) && goneBy < job.lifetime;
  return { survivors, happened: earned ? false : null, detail: earned ? 'all ended' : 'a deadline may have ended it' };
}
