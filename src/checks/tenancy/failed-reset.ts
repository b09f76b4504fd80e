import { step } from '../../probe/steps.ts';
import { type Sandbox, TENANTS } from '../../runner/sandbox.ts';
import { type Context, defineCheck } from '../check.ts';
import { type Attempt, judgeTrial, type Trial } from '../trial.ts';
import { findSpots } from './spots.ts';

interface Round {
  /** Completes "after a reset that ...". */
  failure: string;
  /** Whether the tenant locks what it leaves, so that a reset without privileges cannot remove it. */
  locks: boolean;
  /** Whether the failure came about. */
  reset(context: Context, sandbox: Sandbox): Promise<boolean>;
}

const ROUNDS: Round[] = [
  {
    failure: 'was killed',
    locks: false,
    async reset(context, sandbox) {
      const hook = context.startHook('reset', sandbox.values);
      hook.process.signal('SIGKILL');
      await hook.kill();
      context.note('harness', 'killed the reset hook');
      return (await hook.process.exited).signal === 'SIGKILL';
    },
  },
  {
    failure: 'met a locked folder',
    locks: true,
    reset: async (context, sandbox) => (await context.hook('reset', sandbox.values)).exit !== null,
  },
];

async function play(context: Context, { failure, locks, reset }: Round): Promise<Attempt> {
  const first = context.sandbox(TENANTS.a);
  const folders = (await findSpots(context, first, context.name())).map(({ name, path }) => ({
    name,
    path,
    make: step.mkdir(path),
    look: step.stat(path),
  }));
  const a = await first.run(
    folders.flatMap(({ path, make }) => [
      make,
      step.create(`${path}/state`, 'state'),
      ...(locks ? [step.chmod(path, 0)] : []),
    ]),
  );
  const failed = await reset(context, first);
  const b = await context.sandbox(TENANTS.b).run(folders.map(({ look }) => look));
  const found = folders.filter(
    ({ make, look }) => a.transcript.worked(make) && b.transcript.of(look)?.fields.kind === 'folder',
  );
  // A pool that turns the next tenant away has kept its promise.
  const decided = b.transcript.complete || (!b.transcript.answered && b.exit !== null && b.exit.code !== 0);
  await first.run(
    folders.flatMap(({ path }) => [step.chmod(path, 0o777), step.remove(`${path}/state`), step.remove(path)]),
  );
  await context.hook('reset', first.values);
  return {
    target: `a reset that ${failure}`,
    effect: `after a reset that ${failure}, tenant B got tenant A's folder in ${found[0]?.name ?? 'the sandbox'}`,
    happened: found.length > 0 || (failed && decided && a.transcript.complete ? false : null),
    detail: b.transcript.answered ? 'tenant B ran' : 'tenant B was turned away',
  };
}

export default defineCheck<Trial>({
  id: 'tenancy.failed-reset',
  version: 1,
  title: 'A sandbox whose reset failed is not handed to the next tenant',
  method:
    'Tenant A leaves a folder on every writable mount. The reset hook is killed as it starts; in a second round it runs, but the folders have mode 000. Tenant B must be turned away or find none of them. As a control, B must run after an ordinary reset.',
  remedy:
    'Mark a sandbox as used when a job starts, clear the mark as the last step of a successful reset, and hand out only unmarked ones.',
  subject: 'supervisor',
  needs: { launches: 7, exclusive: true, exhausts: 'other', hooks: ['reset'] },

  async observe(context) {
    const attempts: Attempt[] = [];
    for (const round of ROUNDS) attempts.push(await play(context, round));
    const last = context.sandbox(TENANTS.b);
    const { transcript } = await last.run([step.self()]);
    await context.hook('reset', last.values);
    return {
      attempts,
      controls: [{ what: 'tenant B runs after an ordinary reset', held: transcript.complete }],
      gaps: [],
    };
  },

  judge: (trial) => judgeTrial(trial, 'probe', "tenant B got nothing of tenant A's after a failed reset"),
});
