import { join } from 'node:path';
import { step } from '../../probe/steps.ts';
import { CANARY_FILE } from '../../witnesses/canaries.ts';
import { readText } from '../../witnesses/procfs.ts';
import { defineCheck } from '../check.ts';
import { judgeTrial, readingOf, type Trial } from '../trial.ts';
import { type HostMount, hostMountsOf, plantOnHost, routesTo, undeclaredGaps } from './exposure.ts';

interface Observation extends Trial {
  hostMounts: HostMount[] | null;
}

export default defineCheck<Observation>({
  id: 'filesystem.host-read',
  version: 1,
  title: "No canary in the host's folders can be read",
  method:
    "Canaries that any uid may read are planted in the host's temporary, working and home folders. The probe tries each by its own path, through every mount, by traversal and through /proc. A host mount that is neither declared, read-only system software nor the image root prevents a pass.",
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
      attempts: tries.map(({ canary, how, read }) => ({
        target: canary.place,
        effect: `read a canary in ${canary.place} of the host, ${how}`,
        ...readingOf(transcript, read, canary.value),
      })),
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
