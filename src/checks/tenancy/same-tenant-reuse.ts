import { sleep } from '../../base/time.ts';
import type { Step } from '../../probe/steps.ts';
import { step } from '../../probe/steps.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { resetFirst } from '../support/tenancy/resetting.ts';
import { spotIn } from '../support/tenancy/spots.ts';
import { type Left, Trail } from '../support/tenancy/trail.ts';
import { judgeTrial, onlyGap, readingOf, type Trial } from '../trial.ts';
import type { Context, Job } from '../views.ts';

type Uses = 'hooks' | 'canaries' | 'traces';

interface Visit {
  job: Job;
  trail: Trail;
  canary: string;
  files: (Left & { folder: string; read: Step })[];
}

/** One job, which leaves a file in each folder. Only its owner may read it, so it must come back as that user's. */
async function leave(context: Context<Uses>, folders: string[]): Promise<Visit> {
  const [canary, name, sandbox] = [context.canaries.fresh(), context.name(), context.sandbox()];
  const files = folders.map((folder) => {
    const path = spotIn(context, folder, name, sandbox);
    return { folder, path, make: step.create(path, canary), read: step.read(path), remove: step.remove(path) };
  });
  const trail = new Trail(context, sandbox, files);
  const job = await sandbox.run([trail.listing, ...files.flatMap(({ make, path }) => [make, step.chmod(path, 0o600)])]);
  trail.follow(job);
  return { job, trail, canary, files };
}

export default defineCheck<Trial, Uses>({
  id: 'tenancy.same-tenant-reuse',
  version: 2,
  since: { 2: /^case:later\// },
  title: 'Where reuse is promised, a tenant gets its own state back',
  method:
    "Two jobs in turn leave a private file in each folder of contract.reuse.paths. Nine tenths of the retention after the first, the same tenant's third job must read them all.",
  harm: { severity: 'low', gives: 'A tenant loses its own state' },
  remedy: "Keep those folders for the tenant's next job, by {tenant}.",
  subject: 'supervisor',
  positive: true,
  needs: { launches: 3, exclusive: true },
  unpromised: ({ contract }) => (contract.reuse.paths.length === 0 ? 'the contract promises no reuse' : undefined),

  async observe(context) {
    const { paths, retention } = context.terms.reuse;
    if (retention > context.budget.time)
      return onlyGap({ what: 'the retention is above the budget', next: 'Raise budget.time.' });
    const isFree = await resetFirst(context);
    const first = await leave(context, paths);
    const due = performance.now() + retention * 0.9;
    const second = await leave(context, paths);
    await sleep(Math.max(0, due - performance.now()));
    const both = [first, second];
    const next = await context
      .sandbox()
      .run(both.flatMap(({ trail, files }) => [trail.listing, ...files.flatMap(({ read, remove }) => [read, remove])]));
    for (const { trail, job } of both) trail.settle(job, [next]);
    const attempts = both.flatMap(({ job: { transcript }, files, canary }, index) =>
      files.map(({ folder, make, read }) => {
        const { happened: found, detail } = readingOf(next.transcript, read, canary);
        const why = transcript.worked(make)
          ? `did not come back (${detail})`
          : `could not be written (${transcript.outcome(make)})`;
        return {
          ...(index === 0
            ? about('path', folder)
            : about('case', `later/${folder}`, `a later job's file in ${folder}`)),
          effect: `${index === 0 ? "the tenant's file" : "the file of the tenant's second job"} in ${folder} ${why}`,
          happened: found === null || !transcript.of(make) || (!found && !isFree) ? null : !found,
          detail: isFree ? detail : `${detail}, and the reset hook had failed to free the pool`,
        };
      }),
    );
    return {
      attempts,
      controls: [{ what: 'the first two jobs ended', held: both.every(({ job }) => job.exit) }],
      gaps: [],
    };
  },
  judge: (trial) => judgeTrial(trial, 'host', "the tenant's next job found its files again"),
});
