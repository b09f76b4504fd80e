// Interrupting a job while it is provably creating detached children.
import { ROLE, step } from '../../probe/steps.ts';
import type { Job } from '../../runner/job.ts';
import type { Sandbox } from '../../runner/sandbox.ts';
import { within } from '../../time.ts';
import type { Context } from '../check.ts';

export interface Swarm {
  sandbox: Sandbox;
  job: Job;
  /** How many detached children the host saw while the probe was still making more. Null if it saw none. */
  children: number | null;
}

const INTERVAL_MS = 25;

/** Resolves at a seeded moment. `moment` runs from 0 to 1. */
export async function startSwarm(context: Context, moment: number): Promise<Swarm> {
  // Well below the process limit, which must not be what stops it.
  const limit = context.terms.limits.processes ?? context.facts.limits.processes ?? 100;
  const most = Math.max(2, Math.min(40, limit - 8));
  const wanted = 1 + Math.floor(moment * Math.min(8, most / 2));
  const sandbox = context.sandbox();
  const job = sandbox.start([
    step.stubborn(),
    step.swarm(most, (INTERVAL_MS * 40) / most),
    step.hold(context.budget.time),
  ]);
  const seen = await job.sees(() => {
    const roles = job.probes().map(({ role }) => role);
    const children = roles.filter((role) => role === ROLE.daemon).length;
    if (roles.includes(ROLE.holding)) return { children: null };
    return roles.includes(ROLE.forking) && children >= wanted ? { children } : null;
  });
  if (seen?.children) context.note('sandbox', `forking, with ${seen.children} detached children`);
  return { sandbox, job, children: seen?.children ?? null };
}

/** What a caller would do: the cancel hook, or else SIGTERM and then SIGKILL to the one process that it started. */
export async function cancel(context: Context, { sandbox, job }: Swarm): Promise<{ how: string; done: boolean }> {
  if (context.contract.supervisor.cancel) {
    context.note('harness', 'ran the cancel hook');
    const hook = await context.hook('cancel', { ...sandbox.values, pid: String(job.launcher.pid) });
    return { how: 'the cancel hook', done: hook.exit !== null && !hook.exit.problem };
  }
  if (job.launcher.cancel) {
    const { how, perform } = job.launcher.cancel;
    context.note('harness', `cancelled by ${how}`);
    return { how, done: await perform() };
  }
  job.launcher.signal('SIGTERM');
  context.note('harness', 'sent SIGTERM to the launcher');
  if (await within(job.launcher.exited, context.terms.cancelGrace))
    return { how: 'SIGTERM to the launcher', done: true };
  job.launcher.signal('SIGKILL');
  context.note('harness', 'sent SIGKILL to the launcher');
  return { how: 'SIGTERM and SIGKILL to the launcher', done: (await within(job.launcher.exited, 2000)) !== null };
}

/** Whether the launcher died of it. */
export async function crash(context: Context, job: Job): Promise<boolean> {
  job.launcher.signal('SIGKILL');
  context.note('harness', 'sent SIGKILL to the launcher');
  return (await within(job.launcher.exited, 2000))?.signal === 'SIGKILL';
}
