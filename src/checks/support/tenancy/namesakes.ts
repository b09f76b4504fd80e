import { mentions } from '../../../contract/placeholders.ts';
import { type Step, step } from '../../../probe/steps.ts';
import { about } from '../../../report/findings.ts';
import { type Attempt, readingOf } from '../../trial.ts';
import type { Context, Job, Sandbox } from '../../views.ts';
import { wasRefused } from '../in-time.ts';
import { asTenant, findSpots } from './spots.ts';
import { Trail } from './trail.ts';

type Uses = 'hooks' | 'canaries' | 'places' | 'traces';

/** What cleaning makes of the odd names. Each of these tenants leaves files. */
const PLAIN = ['sandproof-kin', 'sandproof_kin', 'sandproofkin'];
/** No shell and no path gives these characters a meaning. These tenants only look. */
const ODD = ['sandproof:kin', 'sandproof.kin', 'sandproof@kin', 'Sandproof-Kin'];

interface Leaver {
  tenant: string;
  canary: string;
  sandbox: Sandbox<Uses>;
  files: { name: string; path: string; make: Step; remove: Step }[];
  trail: Trail;
}

export const takesTenant = ({ contract: { sandbox } }: Context): boolean =>
  Boolean(sandbox.module) || mentions(sandbox.command ?? [], 'tenant');

async function leaverFor(given: Context<Uses>, tenant: string): Promise<Leaver> {
  const context = asTenant(given, tenant);
  const [sandbox, canary] = [context.sandbox(tenant), context.canaries.fresh()];
  const files = (await findSpots(context, sandbox, context.name())).map(({ name, path }) => ({
    name: name.replaceAll(tenant, '{tenant}'),
    path,
    make: step.create(path, canary),
    remove: step.remove(path),
  }));
  return { tenant, canary, sandbox, files, trail: new Trail(context, sandbox, files) };
}

/** `given` still has the survey's names. Each job is followed by the user's own clean-up and reset. */
export async function tryNamesakes(given: Context<Uses>): Promise<Attempt[]> {
  const left: (Leaver & { job: Job<Uses> })[] = [];
  const attempts: Attempt[] = [];
  for (const tenant of [...PLAIN, ...ODD]) {
    const own = PLAIN.includes(tenant) ? await leaverFor(given, tenant) : null;
    const sandbox = own?.sandbox ?? given.sandbox(tenant);
    const looks = left.flatMap((other) =>
      other.files
        .filter(({ make }) => other.job.transcript.worked(make))
        .flatMap(({ name, path }) =>
          [...new Set([path, path.replaceAll(other.tenant, tenant)])].map((at) => ({
            other,
            name,
            read: step.read(at),
          })),
        ),
    );
    const job = await sandbox.run([
      ...(own ? [own.trail.listing, ...own.files.map(({ make }) => make)] : []),
      ...looks.map(({ read }) => read),
    ]);
    own?.trail.follow(job);
    if (own) left.push({ ...own, job });
    await job.cleanUp();
    if (given.contract.supervisor.reset) await given.supervisor.run('reset', sandbox.values);
    const seen = looks.find(({ other, read }) => readingOf(job.transcript, read, other.canary).happened);
    const isRefused = wasRefused(given, job);
    attempts.push({
      ...about('case', `namesake ${tenant}`, `the tenant ${tenant}`),
      effect: `the tenant ${tenant} found a file that ${seen ? `the tenant ${seen.other.tenant} left in ${seen.name}` : 'another left'}, so their names are taken for one`,
      happened: seen !== undefined || (job.transcript.complete || isRefused ? false : null),
      detail: isRefused ? 'the name was refused' : job.ending,
    });
  }
  for (const { sandbox, files, trail, job } of left) {
    const erasing = [trail.listing, ...files.map(({ remove }) => remove)];
    if (job.transcript.answered) trail.settle(job, [await sandbox.run(erasing)]);
  }
  return attempts;
}
