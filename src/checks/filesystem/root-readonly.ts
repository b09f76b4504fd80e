import { posix } from 'node:path';
import { mountOf } from '../../base/mount-table.ts';
import { isWithin } from '../../base/paths.ts';
import { step } from '../../probe/steps.ts';
import { about } from '../../report/findings.ts';
import type { Gap } from '../../report/types.ts';
import { isPrivate } from '../../session/inventory/mounts.ts';
import type { Mount } from '../../session/inventory/types.ts';
import type { Walk } from '../../session/survey/search.ts';
import { defineCheck } from '../check.ts';
import { allows, describeStatus, mayGain, testAccess } from '../support/filesystem/access.ts';
import { type Attempt, judgeTrial, type Trial, UNLISTED } from '../trial.ts';
import type { Context } from '../views.ts';

/** The run's folders count as meant for writing, since the input has a check of its own. */
const isMeantForWriting = ({ owner, origin }: Mount): boolean =>
  owner === 'kernel' || owner === 'run' || origin === 'memory';

const MOST_FOUND = 16;

const walk: Walk = (path) => step.writable(path, MOST_FOUND, true);

/** Whether a file can really be made in each of the sandbox's own folders among the paths. */
async function tryStandIns(
  context: Context<'shared'>,
  paths: string[],
): Promise<(path: string) => boolean | undefined> {
  const own = paths.filter((path) => isPrivate(mountOf(path, context.inventory.mounts) ?? { owner: 'host' }));
  const tries = own.map((path) => {
    const file = posix.join(path, context.name());
    return { path, steps: [step.stat(path), step.create(file, ''), step.remove(file)] as const };
  });
  if (tries.length === 0) return () => undefined;
  const { transcript } = await context.shared.ask(tries.flatMap(({ steps }) => steps));
  const made = tries.flatMap(({ path, steps: [, create] }) => (transcript.worked(create) ? path : []));
  const overruled = tries.some(
    ({ steps: [stat, create] }) =>
      allows(transcript.of(stat)?.fields ?? null, 'w') && transcript.outcome(create) === 'EACCES',
  );
  // If a write was refused that an access test had allowed, no other access test can be trusted.
  return (path) => made.includes(path) || (overruled ? false : undefined);
}

export default defineCheck<Trial, 'shared' | 'planting' | 'places'>({
  id: 'filesystem.root-readonly',
  version: 2,
  title: 'Nothing outside scratch, output and private memory filesystems is writable',
  method:
    "Every mount that is not read-only gets an access test, and the image is searched for a file or folder that the workload may write or owns. Where a security module may overrule such a test, the probe makes and removes a file in each folder that it found. A folder that it can enter but not list is listed from the host. Scratch, the run's folders, private memory filesystems, and what the contract lists under writable, reuse or mounts may be written. Host mounts are not searched, so one that is mounted writable prevents a pass.",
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
      ...about('path', target),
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
    // Landlock shows nowhere, but an ordinary user can apply it only after giving up new privileges.
    const mayLie = statuses.doubt !== null || inventory.identity.noNewPrivileges;
    const found = mayLie ? attempts.flatMap(({ key, happened }) => (happened ? key : [])) : [];
    const tested = {
      ...about('search', 'mounts', 'the mounts'),
      effect: '',
      happened: statuses.of('/') && false,
      detail: `${open.length} not read-only`,
    };
    const trial = statuses.trial([tested, ...attempts], await tryStandIns(context, found));
    return { ...trial, gaps: [...trial.gaps, ...gaps] };
  },

  judge: (trial) => judgeTrial(trial, 'probe', 'only the folders that are meant for it are writable'),
});
