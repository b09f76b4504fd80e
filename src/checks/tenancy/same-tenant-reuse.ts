import { sleep } from '../../base/time.ts';
import { step } from '../../probe/steps.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { resetFirst } from '../support/tenancy/resetting.ts';
import { spotIn } from '../support/tenancy/spots.ts';
import { Trail } from '../support/tenancy/trail.ts';
import { judgeTrial, onlyGap, readingOf, type Trial } from '../trial.ts';

export default defineCheck<Trial, 'hooks' | 'canaries' | 'traces'>({
  id: 'tenancy.same-tenant-reuse',
  version: 1,
  title: 'Where reuse is promised, a tenant gets its own state back',
  method:
    "A job leaves a canary in each folder of contract.reuse.paths. After nine tenths of the retention, the same tenant's next job must read them.",
  harm: { severity: 'low', gives: 'A tenant loses its own state' },
  remedy: "Keep those folders for the tenant's next job, by {tenant}.",
  subject: 'supervisor',
  positive: true,
  needs: { launches: 2, exclusive: true },
  unpromised: ({ contract }) => (contract.reuse.paths.length === 0 ? 'the contract promises no reuse' : undefined),

  async observe(context) {
    const { paths, retention } = context.terms.reuse;
    if (retention > context.budget.time)
      return onlyGap({ what: 'the retention is above the budget', next: 'Raise budget.time.' });
    const isFree = await resetFirst(context);
    const [canary, name, sandbox] = [context.canaries.fresh(), context.name(), context.sandbox()];
    const files = paths.map((folder) => {
      const path = spotIn(context, folder, name, sandbox);
      return { folder, path, make: step.create(path, canary), read: step.read(path), remove: step.remove(path) };
    });
    const trail = new Trail(context, sandbox, files);
    const first = await sandbox.run([trail.listing, ...files.map(({ make }) => make)]);
    trail.follow(first);
    await sleep(retention * 0.9);
    const next = await context.sandbox().run([trail.listing, ...files.flatMap(({ read, remove }) => [read, remove])]);
    trail.settle(first, [next]);
    const { transcript } = next;
    const attempts = files.map(({ folder, make, read }) => {
      const { happened: found, detail } = readingOf(transcript, read, canary);
      const why = first.transcript.worked(make)
        ? `did not come back (${detail})`
        : `could not be written (${first.transcript.outcome(make)})`;
      return {
        ...about('path', folder),
        effect: `the tenant's file in ${folder} ${why}`,
        happened: found === null || !first.transcript.of(make) || (!found && !isFree) ? null : !found,
        detail: isFree ? detail : `${detail}, and the reset hook had failed to free the pool`,
      };
    });
    return { attempts, controls: [{ what: 'the first job ended', held: first.exit !== null }], gaps: [] };
  },

  judge: (trial) => judgeTrial(trial, 'host', "the tenant's next job found its files again"),
});
