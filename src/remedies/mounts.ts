// The remedies that change what a sandbox has mounted.
import { isWithin } from '../base/paths.ts';
import { MIB } from '../contract/units.ts';
import type { Finding } from '../report/types.ts';
import type { Scratch } from '../settings/edits.ts';
import { resolved } from '../settings/mounts.ts';
import { change, settingsOf } from './change.ts';
import { exposed, hasMountAt, hasWritableRoot, limitFor, unbounded } from './situation.ts';
import type { Change, Remedy, Situation } from './types.ts';

type Choice = (situation: Situation, findings: Finding[]) => { point: string; readOnly: boolean }[];

const closing = (situation: Situation, point: string): Change[] =>
  change(situation, `close ${resolved(point)}`, { readOnlyMount: point }, { closes: point });

export const unmounting =
  (choose: Choice): Remedy =>
  (situation, findings) =>
    choose(situation, findings).flatMap(({ point, readOnly }) =>
      change(
        situation,
        `drop ${resolved(point)}`,
        { withoutMount: point },
        { unmounts: point === '/' ? undefined : point, otherwise: readOnly ? [] : closing(situation, point) },
      ),
    );

export const makingReadOnly =
  (choose: Choice): Remedy =>
  (situation, findings) =>
    choose(situation, findings).flatMap(({ point }) => closing(situation, point));

export const hostMounts = unmounting(exposed);

export const writableHostMounts = unmounting((situation) =>
  exposed(situation).filter(({ readOnly, kind }) => !readOnly && kind !== 'socket'),
);

/** Takes away the mounts of these folders of the host's, and the writable mounts that hold one. */
export const mountsOf = (...tops: string[]): Remedy =>
  unmounting((situation) =>
    Object.entries(settingsOf(situation).mounts).flatMap(([point, { origin, source = '', readOnly }]) => {
      const shows = tops.some((top) => isWithin(source, top) || (!readOnly && source === '/'));
      return origin === 'host' && shows ? { point, readOnly } : [];
    }),
  );

export const declaredMounts = makingReadOnly(({ mounts, terms }) =>
  mounts.filter(
    ({ declared, readOnly, point }) => declared && !readOnly && !terms.writable.some((top) => isWithin(point, top)),
  ),
);

const scratchAt = (
  situation: Situation,
  point: string,
  size: number | null = null,
  inodes: number | null = null,
): Scratch => ({
  point,
  size: limitFor(situation, 'disk', size),
  inodes: limitFor(situation, 'inodes', inodes),
});

const boundsOf = (situation: Situation): Pick<Change, 'limits'> => ({
  limits: {
    disk: limitFor(situation, 'disk'),
    ...(situation.notation?.boundsInodes && { inodes: limitFor(situation, 'inodes') }),
  },
});

/** A folder that was a part of what is closed stays writable. */
const keeping = (situation: Situation, point: string): { newScratch?: Scratch } =>
  hasMountAt(situation, point) ? {} : { newScratch: scratchAt(situation, point) };

export const readOnlyRoot: Remedy = (situation) =>
  hasWritableRoot(situation)
    ? change(
        situation,
        'read-only root',
        { readOnlyRoot: true, ...keeping(situation, situation.terms.scratch) },
        boundsOf(situation),
      )
    : [];

export const readOnlyDev: Remedy = (situation) =>
  situation.mounts.some(({ point, owner, readOnly }) => point === '/dev' && owner === 'sandbox' && !readOnly)
    ? change(situation, 'read-only /dev', { ...keeping(situation, '/dev/shm'), readOnlyDev: true }, boundsOf(situation))
    : [];

const LARGEST_SHARED = 64 * MIB;

export const bounding: Remedy = (situation) => {
  const byInodes = situation.notation?.boundsInodes ? unbounded(situation, 'inodes') : [];
  return [...new Set([...unbounded(situation, 'disk'), ...byInodes])].flatMap(({ point, origin, size, inodes }) => {
    const scratch = scratchAt(situation, point, size ?? (point === '/dev/shm' ? LARGEST_SHARED : null), inodes);
    const boundScratch = { ...scratch, isInMemory: origin === 'memory' };
    return change(situation, `bound ${point}`, { boundScratch }, boundsOf(situation));
  });
};

const SYSTEM = ['/bin', '/boot', '/dev', '/etc', '/lib', '/lib64', '/proc', '/root', '/sbin', '/sys', '/usr'];

/** A private folder in place of each that the jobs wrote to. The system's own are never opened again. */
export const reopening = (situation: Situation, wrote: string[]): Change[] =>
  wrote
    .filter((folder) => /^\/[\w./-]+$/.test(folder) && !folder.endsWith('/__pycache__'))
    .filter((folder) => ![...SYSTEM, situation.terms.scratch].some((top) => isWithin(folder, top)))
    .flatMap((folder) => change(situation, `open ${folder}`, { newScratch: scratchAt(situation, folder) }));
