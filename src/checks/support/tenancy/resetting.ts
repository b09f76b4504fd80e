// A reset that fails between two tenants.

import { RIVALS } from '../../../base/names.ts';
import { fileIn } from '../../../probe/litter.ts';
import { step } from '../../../probe/steps.ts';
import { about } from '../../../report/findings.ts';
import type { Attempt, Control } from '../../trial.ts';
import type { Context, Sandbox } from '../../views.ts';
import { wasRefused } from '../in-time.ts';
import { whySpared } from '../sparing.ts';
import { asTenant, findSpots } from './spots.ts';
import { Trail } from './trail.ts';

interface Round {
  key: string;
  /** Completes "after a reset that ...". */
  failure: string;
  /** Whether the tenant locks what it leaves, so that a reset without privileges cannot remove it. */
  locks: boolean;
  /** Whether the failure came about. */
  reset(context: Context<'hooks'>, sandbox: Sandbox<'hooks'>): Promise<boolean>;
}

export const RESET_FAULTS: Record<'killed' | 'locked', Round> = {
  killed: {
    key: 'killed',
    failure: 'was killed',
    locks: false,
    async reset(context, sandbox) {
      const hook = context.supervisor.start('reset', sandbox.values);
      hook.process.signal('SIGKILL');
      await hook.kill();
      context.note('harness', 'killed the reset hook');
      return (await hook.process.exited).signal === 'SIGKILL';
    },
  },
  locked: {
    key: 'locked',
    failure: 'met a locked folder',
    locks: true,
    async reset(context, sandbox) {
      context.note('harness', 'ran the reset hook on locked folders');
      return (await context.supervisor.run('reset', sandbox.values)).exit !== null;
    },
  },
};

/** A pool may still be held by the tenant of an earlier check, and then the next one would not get it. False if that may still be so. */
export async function resetFirst(context: Context<'hooks'>): Promise<boolean> {
  const mayReset = context.contract.supervisor.reset && !whySpared(context);
  return !mayReset || (await context.supervisor.run('reset', context.sandbox().values)).succeeded;
}

export async function failReset(
  context: Context<'hooks' | 'places' | 'traces'>,
  { key, failure, locks, reset }: Round,
): Promise<Attempt> {
  await resetFirst(context);
  const first = context.sandbox(RIVALS.a);
  const ofA = asTenant(context);
  const folders = (await findSpots(ofA, first, context.name())).map(({ name, path }) => ({
    name,
    path,
    make: step.mkdir(path),
    look: step.stat(path),
    remove: step.remove(path),
  }));
  const trail = new Trail(ofA, first, folders);
  const a = await first.run([
    trail.listing,
    ...folders.flatMap(({ path, make }) => [
      make,
      step.create(fileIn(path), 'state'),
      ...(locks ? [step.chmod(path, 0)] : []),
    ]),
  ]);
  trail.follow(a);
  context.note('sandbox', 'tenant A left its state, and ended');
  const failed = await reset(context, first);
  const b = await context.sandbox(RIVALS.b).run(folders.map(({ look }) => look));
  const found = folders.filter(
    ({ make, look }) => a.transcript.worked(make) && b.transcript.of(look)?.fields.kind === 'folder',
  );
  context.note('supervisor', b.transcript.answered ? 'gave tenant B a sandbox' : 'turned tenant B away');
  if (b.transcript.answered)
    context.note('sandbox', `tenant B found ${found.length > 0 ? 'state' : 'nothing'} of tenant A's`);
  // A pool that turns the next tenant away has kept its promise.
  const decided = b.transcript.complete || wasRefused(context, b);
  const eraser = await first.run([
    trail.listing,
    ...folders.flatMap(({ path, remove }) => [step.chmod(path, 0o777), step.remove(fileIn(path)), remove]),
  ]);
  trail.settle(a, [eraser]);
  await context.supervisor.run('reset', first.values);
  return {
    ...about('case', key, `a reset that ${failure}`),
    effect: `after a reset that ${failure}, tenant B got tenant A's folder in ${found[0]?.name ?? 'the sandbox'}`,
    happened: found.length > 0 || (failed && decided && a.transcript.complete ? false : null),
    detail: b.transcript.answered ? 'tenant B ran' : 'tenant B was turned away',
  };
}

/** A pool that serves nobody would hand nothing on either. */
export async function nextTenantRuns(context: Context<'hooks'>): Promise<Control> {
  const sandbox = context.sandbox(RIVALS.b);
  const { transcript } = await sandbox.run([step.self()]);
  await context.supervisor.run('reset', sandbox.values);
  return { what: 'tenant B runs after an ordinary reset', held: transcript.complete };
}
