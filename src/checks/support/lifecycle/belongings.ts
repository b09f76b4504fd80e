// Looks for what a launch made for its job, once that job has ended: files, mounts, cgroups, helpers and volumes.
import { mountOf } from '../../../base/mount-table.ts';
import { isWithin, rebase } from '../../../base/paths.ts';
import { until } from '../../../base/time.ts';
import { step } from '../../../probe/steps.ts';
import { about } from '../../../report/findings.ts';
import type { Attempt } from '../../trial.ts';
import { listed } from '../../verdicts.ts';
import type { Context, Job, Sandbox } from '../../views.ts';
import { SETTLE_MS } from './watching.ts';

export type Ending = 'success' | 'failure' | 'deadline';

export const AFTER: Record<Ending, string> = {
  success: 'after the job had ended',
  failure: 'after a job that failed',
  deadline: "after the launcher's deadline",
};

/** What is still there once there has been time to remove it. Null if that cannot be told. */
export async function remaining(look: () => Promise<string[] | null> | string[]): Promise<string[] | null> {
  return (await until(async () => (await look())?.length === 0, SETTLE_MS, 50)) ? [] : look();
}

export const isRetained = ({ terms }: Context, path: string): boolean =>
  terms.reuse.paths.some((folder) => isWithin(path, folder));

/** What the host saw of the job while it ran. */
export interface Belongings {
  sandbox: Sandbox<'remains'>;
  /** The file that it wrote into its scratch folder. */
  file: string;
  footprint: ReturnType<Context<'remains'>['host']['footprint']>;
  helpers: ReturnType<Job<'remains'>['launched']>;
  /** The engine's volumes and networks that were made for it. */
  objects: string[];
}

const NAMES = {
  container: 'the container',
  'scratch-file': 'the scratch file',
  mounts: "the sandbox's mounts",
  folders: "the job's folders",
  cgroup: "the job's cgroup",
  helpers: "the launcher's helpers",
  volumes: "the job's volumes and networks",
};

type Leftover = keyof typeof NAMES;

export const attemptOn = (ending: Ending, key: Leftover, what: string, found: string[] | null): Attempt => ({
  ...about('leftover', key, NAMES[key]),
  effect: `${what} was still there ${AFTER[ending]}${found?.length ? ` (${listed(found, 2)})` : ''}`,
  happened: found && found.length > 0,
  detail: ending,
});

/** Without `everything`, it looks only for the scratch file and the mounts. */
export async function lookForBelongings(
  context: Context<'traces' | 'remains'>,
  { sandbox, file, footprint, helpers, objects }: Belongings,
  ending: Ending,
  everything: boolean,
): Promise<Attempt[]> {
  const { host, terms, inventory } = context;
  const holder = mountOf(file, footprint.inside) ?? mountOf(file, inventory.mounts);
  const sources =
    footprint.inside.length > 0
      ? footprint.backings.flatMap(({ point, path }) => (point === holder?.point ? path : []))
      : mountOf(file, inventory.mounts)?.sources;
  const copies = isRetained(context, file)
    ? []
    : (sources ?? []).map((source) => rebase(file, holder?.point ?? '/', source));
  const isOurs = (path: string): boolean => Object.values(sandbox.folders).some((folder) => isWithin(path, folder));
  const folders = footprint.backings.flatMap(({ point, made }) =>
    made && !isRetained(context, point) && mountOf(point, inventory.mounts)?.owner !== 'run' && !isOurs(made)
      ? made
      : [],
  );
  const present = (paths: string[]): string[] => [...new Set(paths)].filter((path) => host.files.statusOf(path));
  const looks = {
    'scratch-file': [`a file in ${terms.scratch}`, () => present(copies)],
    mounts: ['a mount of the sandbox', () => footprint.mountsLeft()],
    folders: ['a folder that was made for the job', () => present(folders)],
    cgroup: ["the job's cgroup", () => footprint.groupsLeft()],
    helpers: ['a process of the launcher', () => helpers.filter(host.processes.isAlive).map(({ name }) => name)],
    volumes: [
      'a volume or network that was made for the job',
      async () => (objects.length > 0 ? (await host.engineObjects()).filter((one) => objects.includes(one)) : []),
    ],
  } as const;
  const attempts = await Promise.all(
    Object.entries(looks)
      .slice(0, everything ? undefined : 2)
      .map(async ([key, [what, look]]) => attemptOn(ending, key as Leftover, what, await remaining(look))),
  );
  for (const path of present(copies)) host.expectPath(path);

  // The host may not see into a sandbox that was there before, or into a volume, so the next job looks for the file.
  const again = step.remove(file);
  const mayLast = inventory.abilities.existing || mountOf(file, inventory.mounts)?.owner === 'host';
  if (mayLast && attempts[0]?.happened === false && !isRetained(context, file)) {
    const { transcript } = await context.sandbox().run([again]);
    attempts[0].happened = transcript.worked(again);
    if (['done', 'ENOENT', 'EROFS'].includes(transcript.outcome(again))) host.noteErased(file);
  }
  return attempts;
}
