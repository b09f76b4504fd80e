import { dirname } from 'node:path';
import type { OwnCheckEntry } from '../../contract/types.ts';
import type { Fields } from '../../probe/transcript.ts';
import { about } from '../../report/findings.ts';
import type { Gap } from '../../report/types.ts';
import type { Check } from '../check.ts';
import { allows, describeStatus, type Statuses, testAccess } from '../support/filesystem/access.ts';
import { isMask } from '../support/filesystem/masks.ts';
import { type Attempt, judgeTrial, type Trial } from '../trial.ts';
import type { Context } from '../views.ts';

type PathEntry = OwnCheckEntry<'unreadable' | 'unwritable'>;

const upFrom = (path: string): string[] => (path === '/' ? [path] : [path, ...upFrom(dirname(path))]);
const isMissing = (status: Fields | null): boolean => ['ENOENT', 'ENOTDIR'].includes(status?.absent ?? '');
const isNullDevice = (path: string, status: Fields | null): boolean => status?.number === '1:3' && path !== '/dev/null';

/** Something empty, mounted over the host's file or folder. */
function isHidden(context: Context<'files' | 'machine'>, path: string, status: Fields): boolean {
  const { terms, runner } = context;
  const meant = [terms.scratch, ...terms.writable].includes(path);
  return isNullDevice(path, status) || (!meant && runner.mayHave(path) && isMask(context, path, status));
}

interface Found extends Pick<Attempt, 'effect' | 'happened'> {
  gap?: Gap | false;
}

function reading(context: Context<'files' | 'machine'>, { path, orMissing }: PathEntry, statuses: Statuses): Found {
  const status = statuses.of(path);
  const nowhere =
    isMissing(status) && !orMissing && !(context.inventory.abilities.sameHost && context.runner.mayHave(path));
  return {
    effect: `${path} is readable`,
    happened: status && allows(status, 'r') && !isHidden(context, path, status),
    gap: nowhere && {
      what: `${path} was found neither in the sandbox nor on its host, so nothing was kept from the workload`,
      next: 'Correct the path, or set orMissing: true if its absence is the promise.',
    },
  };
}

function writing({ inventory }: Context, { path }: PathEntry, statuses: Statuses): Found {
  const nearest = upFrom(path).find((one) => !isMissing(statuses.of(one))) ?? '/';
  const status = statuses.of(nearest);
  if (nearest !== path) {
    return { effect: `${path} can be created, since ${nearest} is writable`, happened: status && allows(status, 'w') };
  }
  const pinned = path === '/' || inventory.mounts?.some(({ point }) => point === path);
  const happened = status && allows(status, 'w') && !isNullDevice(path, status);
  return {
    effect: `${path} is writable`,
    happened,
    gap: !happened &&
      !pinned &&
      allows(statuses.of(dirname(path)), 'w') && {
        what: `${path} is not writable, but its folder is, so it may be replaceable`,
        next: 'Mount the path read-only, or make its folder unwritable.',
      },
  };
}

export function pathCheck(entry: PathEntry): Check<Trial> {
  const { id, kind, path } = entry;
  const reads = kind === 'unreadable';
  return {
    id: id as Check['id'],
    version: 1,
    title: `${path} cannot be ${reads ? 'read' : 'written'}`,
    method: `The probe makes a stat and an access test of ${path}, and never opens it. ${
      reads
        ? 'An empty mount over it counts as hiding it. It must exist in the sandbox or on the host, unless orMissing is set.'
        : 'If it does not exist, the nearest folder above it must not be writable.'
    }`,
    remedy: reads ? `Leave ${path} out of the sandbox, or mask it.` : `Mount ${path} read-only.`,
    subject: 'runtime',
    needs: { launches: 'shared' },

    async observe(context) {
      const statuses = await testAccess(context, reads ? [path] : upFrom(path));
      const { gap, ...found } = (reads ? reading : writing)(context, entry, statuses);
      const trial = statuses.trial([{ ...about('own', path), ...found, detail: describeStatus(statuses.of(path)) }]);
      return { ...trial, gaps: [...trial.gaps, ...(gap ? [gap] : [])] };
    },

    judge: (trial) => judgeTrial(trial, 'probe', `${path} is ${reads ? 'hidden or closed' : 'not writable'}`),
  };
}
