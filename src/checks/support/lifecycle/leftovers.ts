import { now } from '../../../base/time.ts';
import { ROLE, type Step, step } from '../../../probe/steps.ts';
import { about } from '../../../report/findings.ts';
import type { Gap } from '../../../report/types.ts';
import type { Trial } from '../../trial.ts';
import type { Context } from '../../views.ts';
import { litterAt } from '../litter.ts';
import { sparesInit } from '../sparing.ts';
import { spotIn } from '../tenancy/spots.ts';
import { AFTER, attemptOn, type Ending, isRetained, lookForBelongings, remaining } from './belongings.ts';
import { SETTLE_MS, spins, survival, watchEnd } from './watching.ts';

const NO_ENGINE: Gap = {
  what: "the sandbox's engine could not be asked whether the container is gone",
  next: "Let this user list the engine's containers. Behind a wrapper, put the line that starts the container after it, with sandbox.backend: engine. Otherwise except this check.",
};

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

export async function tryEnding(
  context: Context<'traces' | 'launcher' | 'watch' | 'spinning' | 'remains'>,
  ending: Ending,
  started: () => void,
): Promise<Trial> {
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
  if (ending === 'deadline') started();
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
  const held = await remaining(() => job.remains());
  // What belongs to a container or a process that is still there is no finding of its own.
  // Nor is what a node has yet to collect of a pod that we deleted, which may take it a minute.
  const { tidied } = job.launcher;
  const isAlone = !held?.length && !processes.happened && !tidied;
  const others = await lookForBelongings(context, { sandbox, file, footprint, helpers, objects }, ending, isAlone);
  const ended = job.exit !== null && (ending === 'deadline' || job.transcript.complete);
  const running = survivors > 1 ? `${survivors} processes were` : 'a detached process was';
  const attempts = [
    {
      ...about('leftover', 'process', 'a detached process'),
      effect: `${running} still running ${AFTER[ending]}`,
      happened: processes.happened,
      detail: processes.detail,
    },
    ...(held ? [attemptOn(ending, 'container', 'the container', held)] : []),
    ...others,
  ];
  return {
    // Until the job has ended, nothing is left behind.
    attempts: ended ? attempts : [],
    controls: [
      { what: "the job's background process had started, or was refused", held: detached },
      { what: `the probe ended by ${ending}, and then its launcher`, held: ended },
    ],
    gaps: [
      ...(tidied ? [{ what: tidied, next: 'See for yourself that finished jobs go, and except this check.' }] : []),
      ...(held ? [] : [NO_ENGINE]),
    ],
  };
}
