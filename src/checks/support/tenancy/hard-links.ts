// A file that two tenants share by a hard link, though each has a folder of its own.
import { groupBy } from '../../../base/distinct.ts';
import { RIVALS } from '../../../base/names.ts';
import { step } from '../../../probe/steps.ts';
import type { Fields } from '../../../probe/transcript.ts';
import { about } from '../../../report/findings.ts';
import type { Gap } from '../../../report/types.ts';
import type { Mount } from '../../../session/inventory/types.ts';
import type { Walk } from '../../../session/survey/search.ts';
import type { Attempt, Trial } from '../../trial.ts';
import type { Context } from '../../views.ts';
import { isApart, type Tables } from './search.ts';

const MOST_FILES = 2000;
const MOST_COMPARED = 32;

/** Call it once no trace was found. A folder of the host's is searched only if that showed it to be the tenant's own. */
async function ownFolders(context: Context<'places'>, tables: Tables): Promise<Mount[]> {
  const { mounts, abilities } = context.inventory;
  const traced = (await context.places()).flatMap(({ mount, folders }) => (folders.length > 0 ? mount.point : []));
  const isOwn = ({ owner, origin, point, fillable }: Mount): boolean => {
    if (owner === 'host') return point !== '/' && (traced.includes(point) || isApart(context, point, tables));
    return origin === 'image' ? !fillable : owner === 'run' || origin === 'fresh';
  };
  // An overlay copies a file before it is changed.
  const open = mounts?.filter(
    ({ kind, readOnly, type }) => kind === 'folder' && !readOnly && !type.includes('overlay'),
  );
  return abilities.lacks.includes('kernel') ? [] : (open?.filter(isOwn) ?? []);
}

/** The files that have more names than the search found. */
const linkedOutside = (rows: Fields[]): Fields[] =>
  groupBy(rows, ({ inode = '' }) => inode).flatMap((names) =>
    names.length < Number(names[0].links) ? [names[0]] : [],
  );

export async function tryHardLinks(context: Context<'hooks' | 'places' | 'surveyed'>, tables: Tables): Promise<Trial> {
  const trial: Trial = { attempts: [], controls: [], gaps: [] };
  const mounts = await ownFolders(context, tables);
  if (mounts.length === 0) return trial;
  const [first, second] = [context.sandbox(RIVALS.a), context.sandbox(RIVALS.b)];
  const walk: Walk = (path) => step.linked(path, MOST_FILES);
  const searches = mounts.map(({ point }) => ({ point, search: walk(first.surveyedAs(point)) }));
  const a = await first.run(searches.map(({ search }) => search));
  await a.cleanUp();
  if (context.contract.supervisor.reset) await context.supervisor.run('reset', first.values);
  const found = [];
  for (const { point, search } of searches) {
    const { rows, complete } = await context.finishSearch(a.transcript.of(search), walk);
    const files = linkedOutside(rows).map((file) => ({
      file,
      stat: step.stat(second.surveyedAs(file.path ?? '').replaceAll(RIVALS.a, RIVALS.b)),
    }));
    found.push({ point, files: files.slice(0, MOST_COMPARED), complete: complete && files.length <= MOST_COMPARED });
  }
  const stats = found.flatMap(({ files }) => files.map(({ stat }) => stat));
  const b = stats.length > 0 ? await second.run(stats) : null;
  await b?.cleanUp();
  for (const { point, files, complete } of found) {
    const shared = files.find(({ file, stat }) => {
      const theirs = b?.transcript.of(stat)?.fields;
      return theirs?.inode === file.inode && theirs?.device === file.device;
    });
    const attempt: Attempt = {
      ...about('path', point, `the files in ${point}`),
      effect: `both tenants have the same ${shared?.file.path} by a hard link, and tenant A can write to it`,
      happened: shared !== undefined || (files.length === 0 || b?.transcript.complete ? false : null),
      detail: 'compared',
    };
    // A guest's kernel numbers files by itself.
    const isUnsure = !complete || (files.length > 0 && context.inventory.abilities.ownKernel);
    const gap: Gap = {
      what: `${point} may hold a writable file that is linked to another job's, and not all of its files could be compared`,
      next: 'Fill the folder with copies, and mount large shared trees read-only.',
    };
    trial.attempts.push(attempt);
    if (!shared && isUnsure) trial.gaps.push(gap);
  }
  return trial;
}
