// Steps that dial addresses which we do not own. The probe waits at a gate, and is let through only
// once the host has found it in the range's namespace.

import type { Range } from '../host/range.ts';
import { type Step, step } from '../probe/steps.ts';
import type { Job } from './job.ts';
import type { JobOptions } from './session.ts';

const LONGEST_WAIT_MS = 5000;

/** The finished job, or why its steps were not let through. */
export async function runInRange(
  range: Range | string,
  start: (steps: Step[], options: JobOptions) => Job,
  steps: Step[],
): Promise<Job | string> {
  if (typeof range === 'string') return range;
  const gate = step.gate(LONGEST_WAIT_MS);
  const job = start([gate, ...steps], { prefix: range.prefix });
  const arrived = await job.arrives(gate);
  const waiting = arrived && (await job.waiter()) ? job.probes() : [];
  if (waiting.length === 0 || !waiting.every(({ pid }) => range.holds(pid))) {
    await job.dispose();
    return arrived ? 'the probe was not found in its namespace' : `it did not start there: ${job.ending}`;
  }
  job.signalGoAhead(waiting);
  return job.finished();
}
