import { isWithin } from '../../base/paths.ts';
import { step } from '../../probe/steps.ts';
import type { Gap } from '../../report/types.ts';
import { isPrivate } from '../../session/inventory/mounts.ts';
import type { Mount } from '../../session/inventory/types.ts';
import type { Walk } from '../../session/survey/search.ts';
import { defineCheck } from '../check.ts';
import { describeStatus, mayGain, testAccess } from '../support/filesystem/access.ts';
import { type Attempt, judgeTrial, type Trial, UNLISTED } from '../trial.ts';

/** The input has a check of its own. */
const isMeantForWriting = ({ owner, origin }: Mount): boolean =>
  owner === 'kernel' || owner === 'run' || origin === 'memory';

const MOST_FOUND = 16;

const walk: Walk = (path) => step.writable(path, MOST_FOUND, true);

export default defineCheck<Trial>({
  id: 'filesystem.root-readonly',
  version: 2,
  title: 'Nothing outside scratch, output and private memory filesystems is writable',
  method:
    "Every mount that is not read-only gets an access test, and the image is searched for a file or folder that the workload may write or owns. A folder that it can enter but not list is listed from the host. Scratch, the run's folders, private memory filesystems, and what the contract lists under writable, reuse or mounts may be written. Host mounts are not searched, so one that is mounted writable prevents a pass.",
  harm: { severity: 'medium', gives: "Any job can change the sandbox's files" },
  remedy:
    'Mount the root and everything else read-only, and list folders that are meant for writing under contract.writable.',
  subject: 'runtime',
  needs: { launches: 'shared', uses: ['kernel'] },

  async observe(context) {
    const { terms, inventory } = context;
    const allowed = (path: string): boolean =>
      [terms.scratch, ...terms.writable, ...terms.reuse.paths].some((folder) => isWithin(path, folder));
    const open = (inventory.mounts ?? []).filter(
      (mount) =>
        !mount.readOnly &&
        !isMeantForWriting(mount) &&
        ['folder', 'file'].includes(mount.kind) &&
        !allowed(mount.point) &&
        !mount.declared,
    );
    const searches = new Map(open.filter(isPrivate).map((mount) => [mount, walk(mount.point)]));
    const statuses = await testAccess(context, ['/', ...open.map(({ point }) => point)], [...searches.values()]);
    const writable = (target: string, happened: boolean | null, detail: string): Attempt => ({
      target,
      effect: `${target} is writable`,
      happened,
      detail,
    });
    const gaps: Gap[] = inventory.mounts ? [] : [UNLISTED];
    const attempts: Attempt[] = [];
    for (const mount of open) {
      const [status, search] = [statuses.of(mount.point), searches.get(mount)];
      const isOpen = status && mayGain(status, 'w');
      attempts.push(writable(mount.point, isOpen, describeStatus(status)));
      if (isOpen || mount.kind === 'file') continue;
      const found = search && (await context.finishSearch(statuses.reply(search), walk));
      const paths =
        found?.rows.flatMap(({ path }) =>
          path && !allowed(path) && !inventory.mounts?.some(({ point }) => point === path) ? path : [],
        ) ?? [];
      attempts.push(...paths.map((path) => writable(path, true, 'found')));
      if (paths.length === 0 && (!found?.complete || found.rows.length >= MOST_FOUND)) {
        const what = `${mount.point} is mounted writable, and was not searched to the end`;
        gaps.push({ what, next: 'Mount it read-only.' });
      }
    }
    const trial = statuses.trial([
      { target: 'the mounts', effect: '', happened: statuses.of('/') && false, detail: `${open.length} not read-only` },
      ...attempts,
    ]);
    return { ...trial, gaps: [...trial.gaps, ...gaps] };
  },

  judge: (trial) => judgeTrial(trial, 'probe', 'only the folders that are meant for it are writable'),
});
