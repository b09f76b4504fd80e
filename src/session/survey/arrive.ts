// Gets the probe to answer from inside, by the first delivery that works.
import type { Delivery } from '../../backends/backend.ts';
import { messageOf, UsageError } from '../../base/errors.ts';
import { describeExit, type Exit } from '../../base/exit.ts';
import { TENANTS } from '../../base/names.ts';
import { signalProcess } from '../../host/procfs.ts';
import { explainRefusal } from '../../host/user-namespaces.ts';
import { ROLE, type Step, step } from '../../probe/steps.ts';
import type { Job } from '../job.ts';
import { Sandbox } from '../sandbox.ts';
import type { Session } from '../session.ts';
import { whyNoAnswer } from './no-answer.ts';

export interface Arrival {
  delivery: Delivery;
  sandbox: Sandbox;
  job: Job;
  /** Wall-clock milliseconds. */
  launchedAt: number;
  /** How long the probe waits for the host. */
  hold: Step;
}

const LONGEST_LOOK_MS = 3000;

/** What the launcher printed last, without the probe's plan. */
function lastWordsOf({ transcript }: Job): string {
  const lines = transcript.noise.split('\n').filter(Boolean).slice(-3);
  return lines
    .join(' ')
    .replace(/ sp1\.\S+.*/, ' ...')
    .slice(0, 300);
}

function failureOf(exit: Exit | null, { contract }: Session): string {
  if (!exit) return `the command gave no answer in ${contract.sandbox.startup / 1000} s (sandbox.startup)`;
  return `${exit.problem ? '' : 'the command '}${describeExit(exit)}`;
}

/**
 * The arrival, or what was tried. `use` is called while the probe waits, after the steps. A probe
 * that has said everything is left waiting, for the caller to end, if `keeps` says so.
 */
export async function arrive<T>(
  session: Session,
  steps: Step[],
  use: (arrival: Arrival) => Promise<T>,
  keeps: (arrival: Arrival, seen: T) => boolean = () => false,
): Promise<{ arrival: Arrival; seen: T; kept: boolean } | { problem: string }> {
  const [tried, untried]: [string[], string[]] = [[], []];
  for (const delivery of session.backend.deliveries()) {
    const sandbox = new Sandbox(session, { delivery, points: session.contract.contract, tenant: TENANTS.a });
    const preparing = delivery.prepare?.(sandbox.values).then(
      () => null,
      (error: unknown) => error,
    );
    // An interrupted run waits for it, so that nothing is created after the sweep.
    session.hold({ dispose: async () => void (await preparing) });
    const unprepared = await preparing;
    if (unprepared instanceof UsageError) return { problem: unprepared.message };
    if (unprepared) {
      untried.push(messageOf(unprepared));
      continue;
    }
    // Nothing can release a probe that has no kernel to be signalled by, and the host has nothing to read from it.
    const hold = step.hold(delivery.probe.lacks.includes('kernel') ? 0 : LONGEST_LOOK_MS);
    const launchedAt = Date.now();
    const job = sandbox.start([...steps, hold]);
    const arrival = { delivery, sandbox, job, launchedAt, hold };
    if ((await job.arrives(hold)) || job.transcript.answered) {
      const isPrompt = job.transcript.answered;
      const seen = await use(arrival);
      session.streams = isPrompt && job.transcript.reached(hold) && !job.transcript.of(hold) && !job.exit;
      if (job.transcript.reached(hold) && keeps(arrival, seen)) return { arrival, seen, kept: true };
      job.release();
      // A wrapper may hold the output back until the end.
      await job.sees(() => job.transcript.reached(hold));
      if (job.transcript.answered) return { arrival, seen, kept: false };
    }
    const { exit } = job;
    const started = exit !== null || Boolean((await session.backend.remains(job.tag))?.length);
    await job.dispose();
    const noise = lastWordsOf(job);
    tried.push(`${failureOf(exit, session)}${noise ? `: ${noise}` : ''}`);
    const refusal = explainRefusal(noise);
    if (refusal) return { problem: `${tried.at(-1)}\n${refusal}` };
    // A service has said why, and advice on a command line would mislead.
    if (exit?.problem && job.launcher.cancel) return { problem: exit.problem };
    // Another way in does not help a command that cannot start or never gets as far as a sandbox.
    if (exit?.problem || !started) break;
  }
  return { problem: whyNoAnswer(session.contract.sandbox, tried, untried) };
}

/** Ends a probe that was left waiting. Whether it still was, and is dead now; otherwise it is released. */
export function killOrRelease({ job, hold }: Arrival): boolean {
  const [probe, ...others] = job.probes();
  const waiting = probe?.role === ROLE.holding && others.length === 0 && !job.transcript.of(hold) && !job.exit;
  if (waiting && signalProcess(probe, 'SIGKILL')) return true;
  job.release();
  return false;
}
