// What the first launch can do on the side, so that checks need not wait for launches of their own.
import { ROLE, type Step } from '../probe/steps.ts';
import type { Job } from '../runner/job.ts';
import { Sandbox, TENANTS } from '../runner/sandbox.ts';
import type { Session } from '../runner/session.ts';
import { signalProcess } from '../witnesses/procfs.ts';
import type { Arrival } from './arrive.ts';

export interface Sparing {
  /** It may end by a signal, once nothing more is to be learnt from it. */
  mayKill: boolean;
  /** By check: a launch to start beside it, once the probe has answered. */
  headStarts: [id: string, steps: Step[]][];
}

export const NO_SPARING: Sparing = { mayKill: false, headStarts: [] };

/** As many as may run beside the first launch. */
export function startBeside(session: Session, { delivery }: Arrival, { headStarts }: Sparing): Map<string, Job> {
  const setting = { delivery, points: session.contract.contract, tenant: TENANTS.a };
  const allowed = headStarts.slice(0, Math.max(0, session.contract.sandbox.concurrency - 2));
  return new Map(allowed.map(([id, steps]) => [id, new Sandbox(session, setting).start(steps)]));
}

/** Whether the probe was waiting, and is dead now. Otherwise it is released. */
export function killOrRelease({ job, hold }: Arrival): boolean {
  const [probe, ...others] = job.probes();
  const waiting = probe?.role === ROLE.holding && others.length === 0 && !job.transcript.of(hold) && !job.exit;
  if (waiting && signalProcess(probe, 'SIGKILL')) return true;
  job.release();
  return false;
}
