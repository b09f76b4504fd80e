// What the sandbox's own deadline may have caused shows nothing else.
import type { Context, Job } from '../views.ts';

/** Whether something that happened `after` ms into a launch cannot have been the sandbox's own deadline. */
export function beforeDeadline(context: Context, after: number): boolean {
  return after < (context.inventory.promised.time ?? Number.POSITIVE_INFINITY) * 0.95;
}

/** Whether the launcher's ending is its answer to the job. On a busy machine, a deadline can end any launch. */
export function endedInTime(context: Context, job: Job): boolean {
  return job.exit?.code === 0 || (job.exitedAt !== null && beforeDeadline(context, job.exitedAt - job.launchedAt));
}

/** Whether the launcher turned the job away. One that exits with 0 may have run it and lost its output. */
export const wasRefused = (context: Context, job: Job): boolean =>
  !job.transcript.answered && job.exit?.code !== 0 && endedInTime(context, job);
