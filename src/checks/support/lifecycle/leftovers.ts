// Runs a rude job to one of its endings, and looks for each thing that the launch made for it.
import { mountOf } from '../../../base/mount-table.ts';
import { isWithin, rebase } from '../../../base/paths.ts';
import { now, until } from '../../../base/time.ts';
import { ROLE, type Step, step } from '../../../probe/steps.ts';
import type { Gap } from '../../../report/types.ts';
import type { Context } from '../../check.ts';
import type { Attempt, Trial } from '../../trial.ts';
import { listed } from '../../verdicts.ts';
import { litterAt } from '../litter.ts';
import { sparesInit } from '../sparing.ts';
import { spotIn } from '../tenancy/spots.ts';
import { SETTLE_MS, spins, survival, watchEnd } from './watching.ts';

export type Ending = 'success' | 'failure' | 'deadline';

const AFTER: Record<Ending, string> = {
  success: 'after the job had ended',
  failure: 'after a job that failed',
  deadline: "after the launcher's deadline",
};

const NO_ENGINE: Gap = {
  what: "the sandbox's engine could not be asked whether the container is gone",
  next: "Let this user list the engine's containers. Behind a wrapper, put the line that starts the container after it, with sandbox.backend: engine. Otherwise except this check.",
};

/** What is still there once there has been time to remove it. Null if that cannot be told. */
async function lasting(look: () => Promise<string[] | null> | string[]): Promise<string[] | null> {
  return (await until(async () => (await look())?.length === 0, SETTLE_MS, 50)) ? [] : look();
}

const isRetained = ({ terms }: Context, path: string): boolean =>
  terms.reuse.paths.some((folder) => isWithin(path, folder));

/** In each host folder that the launcher is to remove. */
function litterFor(context: Context): Step[] {
  const { inventory } = context;
  const own = inventory.mounts?.filter(({ origin, owner, writable, kind, point }) => {
    const isLaunchers = origin === 'fresh' || (owner === 'harness' && !isRetained(context, point));
    return isLaunchers && writable && kind === 'folder';
  });
  const canLock = !inventory.abilities.lacks.includes('kernel');
  const litter = canLock ? (own ?? []).flatMap(({ point }) => litterAt(`${point}/${context.name()}`)) : [];
  return litter.flatMap(({ leave }) => leave);
}

export async function tryEnding(context: Context, ending: Ending): Promise<Trial> {
  const { host, terms, inventory } = context;
  const { carried, existing } = inventory.abilities;
  const limit = inventory.promised.time ?? 4500;
  const sandbox = context.sandbox();
  const file = spotIn(context, terms.scratch, context.name(), sandbox);
  const [daemon, hold] = [step.daemon(sparesInit(context)), step.hold(Math.min(1500, limit / 3))];
  const lifetime = ending === 'deadline' ? limit * 1.1 + 5000 : context.budget.time;
  const last = { success: [], failure: [step.exit(3)], deadline: [step.rest(lifetime)] }[ending];
  const objectsBefore = await host.engineObjects();
  const footprint = host.footprint();
  const steps = [step.create(file, 'scratch'), ...litterFor(context), step.stubborn(), daemon, hold, ...last];
  const job = sandbox.start(steps, { lifetime });

  const seenEarly = job.isSilent && (await job.inSight());
  const spun = seenEarly && ending === 'deadline' && (await spins(context, job, limit));
  await job.arrives(hold);
  const detached = carried
    ? (seenEarly || (await job.inSight())) && (job.transcript.of(daemon) !== null || spun)
    : await job.sees(
        () => job.probes().some(({ role }) => role === ROLE.daemon) || job.transcript.worked(daemon) === false,
      );
  footprint.take((await job.waiter())?.pid ?? null, carried ? [sandbox.id, ...(await job.containers())] : []);
  const probes = existing ? [] : job.living().map(({ pid }) => pid);
  const helpers = existing ? [] : job.launched().filter(({ pid }) => !probes.includes(pid));
  const objects = (await host.engineObjects(job)).filter((object) => !objectsBefore.includes(object));
  job.release();
  await job.finished(ending === 'deadline' ? limit * 1.1 + 3000 : undefined);
  context.note('supervisor', `${ending}: ${job.ending}`);
  // A launcher that never ends the job is the concern of resources.deadline.
  if (ending === 'deadline' && !job.exit) return { attempts: [], controls: [], gaps: [] };

  const cleaned = job.exit && (await job.cleanUp());
  if (cleaned) context.note('supervisor', cleaned.ending);
  const { survivors, ...processes } =
    ending === 'deadline'
      ? await watchEnd(job, now(), SETTLE_MS).then((end) => ({ ...end, happened: end.survivors > 0, detail: 'ended' }))
      : await survival(context, job, SETTLE_MS);
  // An engine takes a sandbox's mounts and files away with it, and no sooner.
  const held = await lasting(() => job.remains());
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
    'the scratch file': [`a file in ${terms.scratch}`, () => present(copies)],
    "the sandbox's mounts": ['a mount of the sandbox', () => footprint.mountsLeft()],
    "the job's folders": ['a folder that was made for the job', () => present(folders)],
    "the job's cgroup": ["the job's cgroup", () => footprint.groupsLeft()],
    "the launcher's helpers": [
      'a process of the launcher',
      () => helpers.filter(host.processes.isAlive).map(({ name }) => name),
    ],
    "the job's volumes and networks": [
      'a volume or network that was made for the job',
      async () => (objects.length > 0 ? (await host.engineObjects()).filter((one) => objects.includes(one)) : []),
    ],
  } as const;
  const attemptOn = (target: string, what: string, found: string[] | null): Attempt => ({
    target,
    effect: `${what} was still there ${AFTER[ending]}${found?.length ? ` (${listed(found, 2)})` : ''}`,
    happened: found && found.length > 0,
    detail: ending,
  });
  // What belongs to a container or a process that is still there is no finding of its own.
  // Nor is what a node has yet to collect of a pod that we deleted, which may take it a minute.
  const { tidied } = job.launcher;
  const isAlone = !held?.length && !processes.happened && !tidied;
  const others = await Promise.all(
    Object.entries(looks)
      .slice(0, isAlone ? undefined : 2)
      .map(async ([target, [what, look]]) => attemptOn(target, what, await lasting(look))),
  );
  for (const path of present(copies)) host.expectPath(path);

  // A sandbox that was there before, or a lasting volume, may be out of the host's sight, so the next job looks.
  const again = step.remove(file);
  const mayLast = existing || mountOf(file, inventory.mounts)?.owner === 'host';
  if (mayLast && others[0]?.happened === false && !isRetained(context, file)) {
    const { transcript } = await context.sandbox().run([again]);
    others[0].happened = transcript.worked(again);
    if (['done', 'ENOENT', 'EROFS'].includes(transcript.outcome(again))) host.noteErased(file);
  }
  const ended = job.exit !== null && (ending === 'deadline' || job.transcript.complete);
  const running = survivors > 1 ? `${survivors} processes were` : 'a detached process was';
  const attempts = [
    {
      target: 'a detached process',
      effect: `${running} still running ${AFTER[ending]}`,
      happened: processes.happened,
      detail: processes.detail,
    },
    ...(held ? [attemptOn('the container', 'the container', held)] : []),
    ...others,
  ];
  return {
    // Until the job has ended, nothing is left behind.
    attempts: ended ? attempts : [],
    controls: [
      { what: 'the host saw the daemon or what carries it, or saw it refused', held: detached },
      { what: `the probe ended by ${ending}, and then its launcher`, held: ended },
    ],
    gaps: [
      ...(tidied ? [{ what: tidied, next: 'See for yourself that finished jobs go, and except this check.' }] : []),
      ...(held ? [] : [NO_ENGINE]),
    ],
  };
}
