// Steps that dial addresses which we do not own. The probe waits at a gate, and is let through only
// once the host has found it in the range's namespace, or once it has reached a decoy on the range's loopback.

import { freshToken } from '../base/names.ts';
import type { Range } from '../host/range.ts';
import { httpReply, knock } from '../probe/payloads.ts';
import { type Step, step } from '../probe/steps.ts';
import type { Job } from './job.ts';
import type { JobOptions } from './session.ts';

const LONGEST_WAIT_MS = 5000;
const GATE_PORT = 47_614;

type Start = (steps: Step[], options: JobOptions) => Job;

/** The finished job, or why its steps were not let through. */
export async function runInRange(range: Range | string, start: Start, steps: Step[]): Promise<Job | string> {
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

/** The same for an interpreted probe, which the host cannot signal. */
export async function interpretInRange(range: Range | string, start: Start, steps: Step[]): Promise<Job | string> {
  if (typeof range === 'string') return range;
  const [nonce, answer] = [freshToken(), freshToken()];
  await range.listen(GATE_PORT);
  range.decoy.answer(nonce, httpReply(200, answer));
  const gate = step.decoyGate(1000, { target: `tcp/127.0.0.1/${GATE_PORT}`, payload: knock(nonce) }, answer);
  const job = await start([gate, ...steps], { prefix: range.prefix }).finished();
  return job.transcript.worked(gate) ? job : "the probe could not show that it was in the run's private network";
}
