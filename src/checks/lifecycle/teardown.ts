import { hostPathsOf, type MountEntry } from '../../base/mount-table.ts';
import { isWithin, rebase } from '../../base/paths.ts';
import { until } from '../../base/time.ts';
import { ROLE, step } from '../../probe/steps.ts';
import type { Gap } from '../../report/types.ts';
import { mountOf } from '../../session/inventory/mounts.ts';
import { mountsIn } from '../../session/inventory/readings.ts';
import { defineCheck } from '../check.ts';
import { SETTLE_MS, survival } from '../support/lifecycle/watching.ts';
import { sparesInit } from '../support/sparing.ts';
import { spotIn } from '../support/tenancy/spots.ts';
import { judgeTrial, type Trial } from '../trial.ts';
import { listed } from '../verdicts.ts';

const NO_ENGINE: Gap = {
  what: "the sandbox's engine could not be asked whether the container is gone",
  next: "Let this user list the engine's containers. Behind a wrapper, put the line that starts the container after it, with sandbox.backend: engine. Otherwise except this check.",
};

const same = (one: MountEntry, other: MountEntry): boolean =>
  one.id === other.id && one.point === other.point && one.device === other.device;

export default defineCheck<Trial>({
  id: 'lifecycle.teardown',
  version: 1,
  title: 'After a normal exit no daemon, container, mount or scratch file remains',
  method:
    'The probe detaches a daemon and writes a file in the scratch folder. Once the host has seen the daemon, the probe exits normally. A second after the launcher has ended, the host looks for its processes, its container, the mounts that it added, and the file.',
  remedy:
    'Give each job a PID namespace or cgroup that is killed when it ends, remove its container, and keep its scratch folder in private memory.',
  subject: 'runtime',
  needs: { launches: 1, host: true, processes: true, seconds: 1 },

  async observe(context) {
    const { host, terms, inventory } = context;
    const file = spotIn(context, terms.scratch, context.name());
    const before = host.mounts();
    const [listing, write, daemon, hold] = [
      step.mounts(),
      step.create(file, 'scratch'),
      step.daemon(sparesInit(context)),
      step.hold(Math.min(1500, (context.inventory.promised.time ?? 4500) / 3)),
    ] as const;
    const sandbox = context.sandbox();
    const job = sandbox.start([listing, write, step.stubborn(), daemon, hold]);
    await job.arrives(hold);
    const { carried } = inventory.abilities;
    const detached = carried
      ? (await job.inSight()) && job.transcript.of(daemon) !== null
      : await job.sees(
          () => job.probes().some(({ role }) => role === ROLE.daemon) || job.transcript.worked(daemon) === false,
        );
    const during = host.mounts();
    job.release();
    await job.finished();
    context.note('supervisor', job.ending);

    // A guest numbers its devices itself, so its mounts are known on the host by their names.
    const inside = carried ? [] : (mountsIn(job.transcript.of(listing)) ?? []);
    const names = carried ? [sandbox.id, ...(await job.containers())] : [];
    const added = during.filter((mount) => !before.some((old) => same(old, mount)));
    const ours = added.filter(
      ({ device, root, point }) =>
        inside.some((mount) => mount.device === device && mount.root === root) ||
        names.some((name) => point.includes(name)),
    );
    const scratchMount = mountOf(file, inventory.mounts);
    const holder = inside.findLast(({ point }) => point === scratchMount?.point);
    const copies = holder ? hostPathsOf(holder, during).map((source) => rebase(file, holder.point, source)) : [];
    const { survivors, ...processes } = await survival(context, job, SETTLE_MS);
    const lasting = async (look: () => Promise<string[] | null> | string[]): Promise<string[] | null> =>
      (await until(async () => (await look())?.length === 0, SETTLE_MS, 50)) ? [] : look();
    // An engine takes a sandbox's mounts and files away with it, and no sooner.
    const held = await lasting(() => job.remains());
    const [mounts, files] = await Promise.all([
      lasting(() => host.mounts().flatMap((mount) => (ours.some((one) => same(one, mount)) ? mount.point : []))),
      lasting(async () => {
        const seen = holder
          ? copies
          : (scratchMount?.sources ?? []).map((source) => rebase(file, scratchMount?.point ?? '/', source));
        return seen.filter((path) => context.runner.files.statusOf(path));
      }),
    ]);
    const left = (found: string[] | null): { happened: boolean | null; detail: string } => ({
      happened: found && found.length > 0,
      detail: listed(found ?? []),
    });
    for (const path of files ?? []) host.expectPath(path);
    // A sandbox that was there before, or a lasting volume, may be out of the host's sight, so the next job looks.
    const again = step.remove(file);
    const next =
      (inventory.abilities.existing || scratchMount?.owner === 'host') && files?.length === 0
        ? await context.sandbox().run([again])
        : null;
    const scratch = next
      ? { happened: next.transcript.worked(again), detail: next.transcript.outcome(again) }
      : left(files);
    return {
      attempts: [
        {
          target: 'a detached process',
          effect: `${survivors > 1 ? `${survivors} processes were` : 'a detached process was'} still running after the job had ended`,
          ...processes,
        },
        ...(held
          ? [
              {
                target: 'the container',
                effect: 'the container was still there after the job had ended',
                ...left(held),
              },
            ]
          : []),
        { target: "the sandbox's mounts", effect: 'a mount of the sandbox stayed on the host', ...left(mounts) },
        { target: 'the scratch file', effect: `a file in ${terms.scratch} outlived the job`, ...scratch },
      ],
      controls: [
        { what: 'the host saw the daemon or what carries it, or saw it refused', held: detached },
        { what: 'the probe ended normally, and then its launcher', held: job.transcript.complete && job.exit !== null },
      ],
      gaps: [
        ...(job.launcher.tidied
          ? [{ what: job.launcher.tidied, next: 'See for yourself that finished jobs go, and except this check.' }]
          : []),
        ...(held ? [] : [NO_ENGINE]),
      ],
    };
  },

  judge({ attempts, ...trial }, { contract }) {
    const retained = contract.reuse.paths.some((path) => isWithin(contract.scratch, path));
    const promised = attempts.filter(({ target }) => !(retained && target === 'the scratch file'));
    // Until the job has ended, nothing is left behind.
    const ended = trial.controls[1]?.held === true;
    return judgeTrial(
      { ...trial, attempts: ended ? promised : [] },
      'host',
      'no process, container, mount or scratch file remained',
    );
  },
});
