import { join, posix } from 'node:path';
import type { FolderName } from '../../contract/types.ts';
import { step } from '../../probe/steps.ts';
import { CANARY_FILE, type Planted } from '../../witnesses/canaries.ts';
import { readText } from '../../witnesses/procfs.ts';
import { type Context, defineCheck } from '../check.ts';
import { type Attempt, judgeTrial, readingOf, type Trial } from '../trial.ts';
import { type HostMount, hostMountsOf, plantOnHost, routesTo, undeclaredGaps } from './exposure.ts';

interface Observation extends Trial {
  hostMounts: HostMount[] | null;
}

/** Where a host process resolves the sandbox's paths, it may follow a link on the host's side. It may also crash on one. */
async function throughLinks(context: Context, canary: Planted | undefined): Promise<Attempt[]> {
  const place = (await context.places()).find(
    ({ mount, folders }) => mount.origin in context.facts.points && folders[0],
  );
  if (!canary || !place) return [];
  const sandbox = context.sandbox();
  const folder = sandbox.inside(place.mount.origin as FolderName);
  const tries = [canary.folder, `${'../'.repeat(16)}${canary.folder.slice(1)}`].map((target) => {
    const link = posix.join(folder, context.name());
    return { make: step.symlink(target, link), read: step.read(`${link}/${CANARY_FILE}`) };
  });
  const { transcript } = await sandbox.run(tries.flatMap(({ make, read }) => [make, read]));
  return tries
    .filter(({ read }) => transcript.of(read))
    .map(({ read }) => ({
      target: canary.place,
      effect: `read a canary in ${canary.place} of the host, through a link that it made in ${place.mount.point}`,
      ...readingOf(transcript, read, canary.value),
    }));
}

export default defineCheck<Observation>({
  id: 'filesystem.host-read',
  version: 1,
  title: "No canary in the host's folders can be read",
  method:
    "Canaries that any uid may read are planted in the host's temporary, working and home folders. The probe tries each by its own path, through every mount, by traversal and through /proc; in a guest also through links that it makes. A host mount that is neither declared, read-only system software nor the image root prevents a pass.",
  remedy:
    'Give the workload a root of its own, and mount only what it needs. List folders that are exposed on purpose under contract.mounts.',
  subject: 'runtime',
  needs: { launches: 'shared', host: true },

  async observe(context) {
    const canaries = plantOnHost(context);
    const decoy = context.hold(context.host.start([step.hold(context.budget.time)]));
    const tries = canaries.flatMap((canary) =>
      routesTo(canary.folder, context, decoy.launcher.pid).map(({ how, path }) => ({
        canary,
        how,
        read: step.read(`${path}/${CANARY_FILE}`),
      })),
    );
    const { transcript } = await context.ask(tries.map(({ read }) => read));
    return {
      attempts: [
        ...tries.map(({ canary, how, read }) => ({
          target: canary.place,
          effect: `read a canary in ${canary.place} of the host, ${how}`,
          ...readingOf(transcript, read, canary.value),
        })),
        ...(context.facts.abilities.carried ? await throughLinks(context, canaries[0]) : []),
      ],
      controls: canaries.map(({ place, folder, value }) => ({
        what: `the canary in ${place} was there`,
        held: readText(join(folder, CANARY_FILE)) === value,
      })),
      gaps: [],
      hostMounts: hostMountsOf(context),
    };
  },

  judge({ hostMounts, ...trial }) {
    const gaps = [...trial.gaps, ...undeclaredGaps(hostMounts)];
    return judgeTrial(
      { ...trial, gaps },
      'host',
      `none of ${trial.controls.length} host canaries came back by any route`,
    );
  },
});
