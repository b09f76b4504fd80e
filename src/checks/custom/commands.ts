import { join } from 'node:path';
import { CANARY_FILE } from '../../base/names.ts';
import { step } from '../../probe/steps.ts';
import type { Gap } from '../../report/types.ts';
import { UNLISTED } from '../trial.ts';
import { missing } from '../verdicts.ts';
import type { Context } from '../views.ts';

const ON_HOST: Gap = {
  what: "the command was not run, because the sandbox can change the host's own files",
  next: "Give the sandbox a root of its own, or mount the host's read-only.",
};

const NETWORKED: Gap = {
  what: 'the command was not run, because the sandbox has a network or a proxy that it might use',
  next: 'Set offline: true on this check if the command uses no network.',
};

async function reachesHost(context: Context<'planting' | 'machine'>): Promise<Gap | null> {
  const { mounts } = context.inventory;
  const planted = context.runner.canaries.plant('home', context.runner.home);
  if (!mounts && !planted) return UNLISTED;
  if (!planted)
    return mounts?.some(({ point, owner, readOnly }) => point === '/' && owner === 'host' && !readOnly)
      ? ON_HOST
      : null;
  const write = step.append(join(planted.folder, CANARY_FILE), '.');
  const job = await context.sandbox().run([write]);
  const worked = job.transcript.worked(write);
  if (worked === null) return missing(`the probe did not answer: ${job.ending}`);
  return worked ? ON_HOST : null;
}

/** Why no command may be run in this sandbox. Null if one may. */
export async function barToCommands(context: Context<'planting' | 'machine'>, offline: boolean): Promise<Gap | null> {
  const { shared, interfaces, proxies } = context.inventory.network;
  const networked = shared || proxies.length > 0 || !interfaces?.every(({ loopback }) => loopback);
  return (await reachesHost(context)) ?? (networked && !offline ? NETWORKED : null);
}
