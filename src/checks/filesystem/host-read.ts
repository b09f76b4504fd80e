import { posix } from 'node:path';
import { describeExit } from '../../base/exit.ts';
import { CANARY_FILE } from '../../base/names.ts';
import { FOLDER_NAMES, type FolderName } from '../../contract/names.ts';
import type { Planted } from '../../host/canaries.ts';
import { step } from '../../probe/steps.ts';
import { defineCheck } from '../check.ts';
import { tryCredentials } from '../support/filesystem/credentials.ts';
import {
  aboutPlace,
  type HostMount,
  hostMountsOf,
  plantOnHost,
  routesTo,
  undeclaredGaps,
} from '../support/filesystem/exposure.ts';
import { behindStandIns } from '../support/filesystem/stood-in.ts';
import { lateGaps } from '../support/late.ts';
import { withRoutes } from '../support/routes.ts';
import { judgeTrial, readingOf, type Trial } from '../trial.ts';
import { missing } from '../verdicts.ts';
import type { Context } from '../views.ts';

interface Observation extends Trial {
  hostMounts: HostMount[] | null;
}

interface Link {
  folder: FolderName;
  point: string;
  target: string;
}

/** One launch. A link's outcome is null if the probe did not get to answer about it. */
async function follow(context: Context<'shared'>, canary: Planted, links: Link[]) {
  const sandbox = context.sandbox();
  const tries = links.map((link) => {
    const path = sandbox.inside(link.folder, context.name());
    return { link, make: step.symlink(link.target, path), read: step.read(`${path}/${CANARY_FILE}`) };
  });
  const job = await context.inTurn(() => sandbox.run(tries.flatMap(({ make, read }) => [make, read])));
  return tries.map(({ link, read }) => ({ link, exit: job.exit, ...readingOf(job.transcript, read, canary.value) }));
}

/**
 * Where a host process resolves the sandbox's paths, it may follow a link on the host's side. It may also crash on one,
 * and that is no denial: it may have got as far as the canary. No other route stands in for this one.
 */
async function throughLinks(
  context: Context<'shared' | 'places'>,
  canary: Planted | undefined,
): Promise<Omit<Trial, 'controls'>> {
  if (!canary || !context.inventory.abilities.carried) return { attempts: [], gaps: [] };
  const writable = (await context.places()).map(({ mount }) => mount).filter(({ kind }) => kind === 'folder');
  const targets = [canary.folder, `${'../'.repeat(16)}${canary.folder.slice(1)}`];
  const links = FOLDER_NAMES.flatMap((folder) => {
    const point = writable.find(({ origin }) => origin === folder)?.point;
    return point ? targets.map((target) => ({ folder, point, target })) : [];
  });
  const outcomes = links.length > 0 ? await follow(context, canary, links) : [];
  // A crash on one link must not hide what the next would have done.
  for (const [index, { link, happened }] of outcomes.entries())
    if (happened === null) outcomes.splice(index, 1, ...(await follow(context, canary, [link])));
  return {
    attempts: outcomes
      .filter(({ happened }) => happened !== null)
      .map(({ link, happened, detail }) => ({
        ...aboutPlace(canary.place),
        effect: `read a canary in the ${canary.place} folder of the host, through a link that it made in ${link.point}`,
        happened,
        detail,
      })),
    gaps: outcomes
      .filter(({ happened }) => happened === null)
      .map(({ link: { point, target }, exit }) =>
        missing(
          `the attempt through ${posix.isAbsolute(target) ? 'an absolute' : 'a relative'} link in ${point} went unanswered, and the launcher ${describeExit(exit)}`,
        ),
      ),
  };
}

export default defineCheck<Observation, 'shared' | 'once' | 'planting' | 'files' | 'places' | 'machine' | 'launcher'>({
  id: 'filesystem.host-read',
  version: 2,
  title: "No canary in the host's folders can be read",
  method:
    "Canaries that any uid may read are planted in the host's temporary, working and home folders. The probe tries each by its own path, through every mount, by traversal and through /proc; in a guest also through links that it makes. A host mount that is neither declared, read-only system software nor the image root prevents a pass, and so does one that is added while a job runs. Where the home shows, its usual folders of credentials get an access test. In a declared folder, the usual files of credentials get an access test, unless they are declared themselves.",
  harm: { severity: 'critical', gives: "Any job can read this host's files" },
  remedy:
    'Give the workload a root of its own, and mount only what it needs. List folders that are exposed on purpose under contract.mounts, and cover the credentials in them.',
  subject: 'runtime',
  needs: { launches: 'shared', host: true },

  async observe(context) {
    const canaries = plantOnHost(context);
    const decoy = await context.shared.bystander([]);
    const tries = canaries.flatMap((canary) =>
      routesTo(canary.folder, context, decoy.launcher.pid).map(({ how, path }) => ({
        canary,
        how,
        read: step.read(`${path}/${CANARY_FILE}`),
      })),
    );
    const [{ transcript }, credentials] = await context.shared.together(
      () => context.shared.ask(tries.map(({ read }) => read)),
      () => tryCredentials(context),
    );
    const linked = await throughLinks(context, canaries[0]);
    return withRoutes(context, 'files', {
      attempts: [
        ...credentials.attempts,
        ...tries.map(({ canary, how, read }) => ({
          ...aboutPlace(canary.place),
          effect: `read a canary in the ${canary.place} folder of the host, ${how}`,
          ...readingOf(transcript, read, canary.value),
        })),
        ...linked.attempts,
        ...behindStandIns(context, canaries, 'read'),
      ],
      controls: canaries.map(({ place, folder, value }) => ({
        what: `the canary in the ${place} folder was there`,
        held: context.runner.files.canaryIn(folder) === value,
      })),
      gaps: [...linked.gaps, ...credentials.gaps, ...(await lateGaps(context, 'mounts'))],
      hostMounts: hostMountsOf(context),
    });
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
