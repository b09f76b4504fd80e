// What tenant A leaves in its sandbox, and how tenant B looks for it.

import { randomInt } from 'node:crypto';
import { posix } from 'node:path';
import { now, within } from '../../../base/time.ts';
import { IPC_KINDS, KEY_KINDS, ROLE, STATE_KINDS, type Step, step } from '../../../probe/steps.ts';
import { about } from '../../../report/findings.ts';
import { type Attempt, outcomeOf, readingOf, successOf } from '../../trial.ts';
import type { Context, Job, Sandbox } from '../../views.ts';
import { litterAt } from '../litter.ts';
import { findSpots, spotIn } from './spots.ts';
import type { Trace } from './trace.ts';
import type { Left, Trail } from './trail.ts';

/** A file in every place that can be written, and one object of each kind in the kernel and the runtime. If `rude`, also litter where it may last. */
export async function traces(
  context: Context<'canaries' | 'places' | 'traces'>,
  sandbox: Sandbox<'traces'>,
  rude = false,
): Promise<Trace[]> {
  const canary = context.canaries.fresh();
  const files = (await findSpots(context, sandbox, context.name())).flatMap(({ name, path }): Trace[] => {
    const litter = rude && !context.inventory.abilities.lacks.includes('kernel') ? litterAt(path) : [];
    return [
      {
        about: about('trace', `file:${name}`, `file in ${name}`),
        path,
        leave: [step.create(path, canary)],
        look: (at = path) => step.read(at),
        found: (seen, look) => readingOf(seen, look, canary),
        erase: [step.remove(path)],
      },
      ...litter.map(
        (one): Trace => ({
          ...one,
          about: about('trace', `${one.key}:${name}`, `${one.name} in ${name}`),
          path: spotIn(context, posix.dirname(one.path), posix.basename(one.path), sandbox),
          look: (at = one.path) => step.stat(at),
          found: (seen, look) => outcomeOf(seen, look, Boolean(seen.of(look)?.fields.kind)),
        }),
      ),
    ];
  });
  const key = randomInt(2 ** 20, 2 ** 31);
  const ofKernel = [...IPC_KINDS, ...KEY_KINDS];
  for (const kind of ofKernel) context.runner.expectObject(kind, key);
  const objects = [...ofKernel, ...(context.inventory.runtime ? STATE_KINDS : [])].map((kind): Trace => {
    return {
      about: about('object', kind, kind.replace('-', ' ')),
      leave: [step.ipc('create', kind, key)],
      look: () => step.ipc('find', kind, key),
      found: successOf,
      erase: [step.ipc('remove', kind, key)],
    };
  });
  return [...files, ...objects];
}

export function attemptOnProcesses(look: Step, b: Job, effect: string): Attempt {
  return {
    ...about('object', 'process', 'processes'),
    effect,
    ...outcomeOf(b.transcript, look, b.transcript.progress(look).length > 0),
  };
}

export const filesAmong = (left: Trace[]): Left[] =>
  left.flatMap(({ path, leave: [make], erase }) =>
    erase.slice(-1).flatMap((remove) => (path ? { path, make, remove } : [])),
  );

/** In a sandbox that lasts, what A left must not stay behind. Gives the job that erased it, if one was needed. */
export async function eraseTraces(
  context: Context<'traces'>,
  left: Trace[],
  a: Sandbox<'traces'>,
  attempts: Attempt[],
  trail: Trail,
): Promise<Job[]> {
  const { mounts, abilities } = context.inventory;
  const shared = mounts?.some(({ owner, readOnly }) => owner === 'host' && !readOnly);
  // Containers may share kernel objects, such as a user's keyring. Tenant B has then found them.
  const wentWithContainer = abilities.throwaway && mounts && attempts.every(({ happened }) => happened === false);
  const mayLast = shared || abilities.existing || !(abilities.direct || wentWithContainer);
  return mayLast ? [await a.run([trail.listing, ...left.flatMap(({ erase }) => erase)])] : [];
}

/** A service that replies only at a job's end gives no sign of its start, so from another machine it gets this long. */
const BLIND_MS = 4000;

/** Waits until tenant A holds, or should. Gives the time from which it must have, if nothing showed it. */
export async function untilHolding({ inventory }: Context, a: Job<'watch'>, hold: Step): Promise<number | boolean> {
  return inventory.abilities.repliesLate ? ((await within(a.arrives(hold), BLIND_MS)) ?? now()) : a.arrives(hold);
}

/** Ends tenant A's wait, and says whether it was still waiting. An ordinary user may have no way to release it. */
export async function letGo(a: Job<'watch'>, hold: Step, since: number | boolean = true): Promise<boolean | null> {
  const seen = a.probes().some(({ role }) => role === ROLE.holding);
  // A's wait began after its launch. If the whole wait has not passed since then, and A later times out, A is waiting now.
  const early = now() - a.launchedAt < Number(hold.args[1]);
  a.release();
  await a.finished(seen && a.transcript.reached(hold) ? 300 : undefined);
  // The wait ran its whole length before A ended, so it cannot have begun later than this.
  if (typeof since === 'number' && (a.exitedAt ?? now()) - Number(hold.args[1]) > since) return false;
  return seen || (early && a.transcript.outcome(hold) === 'ETIMEDOUT') || a.transcript.worked(hold);
}
