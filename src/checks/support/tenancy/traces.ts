// What tenant A leaves in its sandbox, and how tenant B looks for it.
import { randomInt } from 'node:crypto';
import { now } from '../../../base/time.ts';
import { IPC_KINDS, KEY_KINDS, ROLE, type Step, step } from '../../../probe/steps.ts';
import type { Transcript } from '../../../probe/transcript.ts';
import type { Gap } from '../../../report/types.ts';
import type { Job } from '../../../session/job.ts';
import type { Sandbox } from '../../../session/sandbox.ts';
import type { Context } from '../../check.ts';
import { type Attempt, outcomeOf, readingOf, successOf, UNLISTED } from '../../trial.ts';
import { listed } from '../../verdicts.ts';
import { findSpots } from './spots.ts';

export interface Trace {
  name: string;
  /** Only for a file. */
  path?: string;
  /** By A. */
  leave: Step;
  /** By B. */
  look: Step;
  found(transcript: Transcript): Pick<Attempt, 'happened' | 'detail'>;
  /** By whoever can. */
  erase: Step;
}

/** A file in every place that can be written, and one kernel object of each kind. */
export async function traces(context: Context, sandbox: Sandbox): Promise<Trace[]> {
  const canary = context.canaries.fresh();
  const files = (await findSpots(context, sandbox, context.name())).map(({ name, path }): Trace => {
    const look = step.read(path);
    return {
      name: `file in ${name}`,
      path,
      leave: step.create(path, canary),
      look,
      found: (seen) => readingOf(seen, look, canary),
      erase: step.remove(path),
    };
  });
  const key = randomInt(2 ** 20, 2 ** 31);
  const objects = [...IPC_KINDS, ...KEY_KINDS].map((kind): Trace => {
    context.runner.expectObject(kind, key);
    const look = step.ipc('find', kind, key);
    const name = kind.replace('-', ' ');
    return {
      name,
      leave: step.ipc('create', kind, key),
      look,
      found: (seen) => successOf(seen, look),
      erase: step.ipc('remove', kind, key),
    };
  });
  return [...files, ...objects];
}

/** A trace that A was refused needs no looking for. One that A did not report on decides nothing. */
export function attemptsOn(left: Trace[], a: Job, b: Job): Attempt[] {
  return left.flatMap(({ name, leave, found }) => {
    const made = a.transcript.worked(leave);
    if (made === false) return [];
    const { happened, detail } = found(b.transcript);
    return { target: name, effect: `tenant B found tenant A's ${name}`, happened: made ? happened : null, detail };
  });
}

export function attemptOnProcesses(look: Step, b: Job, effect: string): Attempt {
  return { target: 'processes', effect, ...outcomeOf(b.transcript, look, b.transcript.progress(look).length > 0) };
}

/** Writable mounts in which no trace could be left might still be shared. */
export async function untracedGaps(context: Context): Promise<Gap[]> {
  if (!context.inventory.mounts) return [UNLISTED];
  const unknown = (await context.places()).filter(
    ({ mount, folders }) => mount.owner === 'host' && folders.length === 0,
  );
  const what = `${listed(unknown.map(({ mount }) => mount.point))} of the host may be writable, and no trace could be left there`;
  return unknown.length > 0 ? [{ what, next: 'Mount it read-only, or give each tenant its own.' }] : [];
}

/** In a sandbox that lasts, what A left must not stay behind. */
export async function eraseTraces(context: Context, left: Trace[], a: Sandbox, attempts: Attempt[]): Promise<void> {
  const { mounts, abilities } = context.inventory;
  const shared = mounts?.some(({ owner, readOnly }) => owner === 'host' && !readOnly);
  // Containers may share kernel objects, such as a user's keyring. Tenant B has then found them.
  const wentWithContainer = abilities.throwaway && mounts && attempts.every(({ happened }) => happened === false);
  if (shared || abilities.existing || !(abilities.direct || wentWithContainer))
    await a.run(left.map(({ erase }) => erase));
}

/** Ends tenant A's wait, and says whether it was still waiting. An ordinary user may have no way to release it. */
export async function letGo(a: Job, hold: Step): Promise<boolean | null> {
  const seen = a.probes().some(({ role }) => role === ROLE.holding);
  // Its wait began after its launch. So if it waits to the end, it is still waiting now.
  const early = now() - a.launchedAt < Number(hold.args[1]);
  a.release();
  await a.finished(seen && a.transcript.reached(hold) ? 300 : undefined);
  return seen || (early && a.transcript.outcome(hold) === 'ETIMEDOUT') || a.transcript.worked(hold);
}
