// Interrupting a job while it is provably creating detached children.

import { within } from '../../../base/time.ts';
import { ROLE, step } from '../../../probe/steps.ts';
import type { Context, Job, Sandbox } from '../../views.ts';
import { sparesInit, whySpared } from '../sparing.ts';

export interface Swarm {
  sandbox: Sandbox<'hooks'>;
  job: Job<'launcher' | 'watch'>;
  /** How many detached children the host saw while the probe was still making more. Null if it saw none. */
  children: number | null;
}

const INTERVAL_MS = 25;

/** A guest's process can cost the host many, and at the host's limit the guest dies whole. Half of what it survives is safe. */
async function safeInGuest(context: Context<'watch'>, most: number): Promise<number | null> {
  for (let count = Math.min(most, 16); count >= 4; count = Math.floor(count / 2)) {
    const job = await context.sandbox().run([step.swarm(count, 0), step.sleep(200)]);
    await job.dispose();
    if (job.transcript.complete) return Math.floor(count / 2);
  }
  return null;
}

/** How many children to detach. That stays well below the process limit, which must not be what stops the swarm. Null if no such number was found. */
async function swarmSize(context: Context<'once' | 'room' | 'watch'>): Promise<number | null> {
  const { inventory } = context;
  // Several swarms may run at once, and what was running before keeps at least half of its headroom.
  const spared = Math.floor(context.runner.headroom().processes / 8);
  const cap = whySpared(context) ? 3 : 40;
  const most = Math.max(2, Math.min(cap, spared, (context.inventory.promised.processes ?? 100) - 8));
  const fragile = inventory.abilities.carried && inventory.cgroup?.processes;
  return fragile ? context.once('swarm size', () => safeInGuest(context, most)) : most;
}

/** Resolves at a seeded moment. `moment` runs from 0 to 1. */
export async function startSwarm(
  context: Context<'hooks' | 'launcher' | 'once' | 'room' | 'watch'>,
  moment: number,
): Promise<Swarm> {
  const most = await swarmSize(context);
  if (!most)
    throw new Error('the whole sandbox ends when it starts four processes, so its limit is too low to test this');
  const wanted = 1 + Math.floor(moment * Math.min(8, most / 2));
  const sandbox = context.sandbox();
  const swarm = step.swarm(most, (INTERVAL_MS * 40) / most, sparesInit(context));
  const job = sandbox.start([step.stubborn(), swarm, step.hold(context.budget.time)]);
  const onHost = (): Pick<Swarm, 'children'> | null => {
    const roles = job.probes().map(({ role }) => role);
    const children = roles.filter((role) => role === ROLE.daemon).length;
    if (roles.includes(ROLE.holding)) return { children: null };
    return roles.includes(ROLE.forking) && children >= wanted ? { children } : null;
  };
  const byItsWord = (): Pick<Swarm, 'children'> | null => {
    if (job.transcript.of(swarm) || job.living().length === 0) return { children: null };
    const children = job.transcript.progress(swarm).length;
    return children >= wanted ? { children } : null;
  };
  const seen = (await job.inSight()) ? await job.sees(context.inventory.abilities.carried ? byItsWord : onHost) : null;
  if (seen?.children) context.note('sandbox', `forking, with ${seen.children} detached children`);
  return { sandbox, job, children: seen?.children ?? null };
}

/** What a caller would do: the cancel hook, or else SIGTERM and then SIGKILL to the one process that it started. */
export async function cancel(
  context: Context<'hooks' | 'launcher'>,
  { sandbox, job }: Pick<Swarm, 'sandbox' | 'job'>,
): Promise<{ how: string; done: boolean }> {
  if (context.contract.supervisor.cancel) {
    context.note('harness', 'ran the cancel hook');
    const hook = await context.supervisor.run('cancel', { ...sandbox.values, pid: String(job.launcher.pid) });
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

/** Kills the launcher, and says whether it died of that. */
export async function crash(context: Context<'launcher'>, job: Job<'launcher'>): Promise<boolean> {
  job.launcher.signal('SIGKILL');
  context.note('harness', 'sent SIGKILL to the launcher');
  return (await within(job.launcher.exited, 2000))?.signal === 'SIGKILL';
}
