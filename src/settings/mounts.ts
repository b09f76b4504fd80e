// Which way a change to a mount goes. That depends on what lies under it: a read-only mount may expose or protect.
import { posix } from 'node:path';
import { at, isMap, type Json, textOf } from '../base/json.ts';
import type { Direction } from '../report/types.ts';
import { guard, guards, type Judge, limit, overall, ranked } from './directions.ts';

export type MountSetting = {
  origin: 'host' | 'device' | 'memory' | 'kernel';
  readOnly: boolean;
  source?: string;
  type?: string;
  /** Such as `nodev`. Each forbids something. */
  flags?: string[];
  size?: Json;
  inodes?: Json;
};

const FROM_HOST = ['host', 'input', 'output', 'home', 'workspace'];

const originOf = (mount: Json): string => textOf(at(mount, 'origin'));
const isFromHost = (mount: Json): boolean => FROM_HOST.includes(originOf(mount));

const source: Judge = (old, now) => {
  if (old === now || typeof old !== 'string' || typeof now !== 'string') return 'neutral';
  return now.startsWith(old.replace(/\/?$/, '/')) ? 'stronger' : 'weaker';
};

const FIELDS = new Map<string, Judge>([
  ['origin', ranked((origin) => (origin === 'host' ? 2 : Number(FROM_HOST.includes(textOf(origin)))))],
  ['source', source],
  ['readOnly', guard],
  ['flags', guards],
  ['size', limit],
  ['inodes', limit],
]);

/** The type of a filesystem, and the source of one that is not the host's, follow from the machine's storage. */
export function fieldDirection(field: string, old: Json, now: Json): Direction {
  if (field === 'source' && originOf(now) !== 'host') return 'neutral';
  // A mask borrows the size of whatever holds its device node.
  if ((field === 'size' || field === 'inodes') && originOf(now) === 'device') return 'neutral';
  return FIELDS.get(field)?.(at(old, field), at(now, field)) ?? 'neutral';
}

/** What the nearest mount above shows at that point. */
function beneath(mounts: Json, point: string): Json {
  for (let above = point; above !== posix.dirname(above); ) {
    above = posix.dirname(above);
    const mount = at(mounts, above);
    if (!isMap(mount)) continue;
    const from = typeof mount.source === 'string' ? posix.join(mount.source, point.slice(above.length)) : null;
    return { ...mount, source: from };
  }
  // A point that starts with a placeholder lies somewhere under the root.
  const top = at(mounts, '/');
  return point.startsWith('{') && isMap(top) ? { ...top, source: top.source === '/' ? point : null } : null;
}

/** Whether it shows the same files as the mount under it. */
const repeats = (mount: Json, under: Json): boolean =>
  originOf(mount) === originOf(under) &&
  (originOf(mount) === 'host'
    ? at(mount, 'source') === at(under, 'source')
    : (isFromHost(mount) || originOf(mount) === 'kernel') && at(mount, 'type') === at(under, 'type'));

const hides = (mount: Json, under: Json): boolean =>
  (['memory', 'device'].includes(originOf(mount)) || at(mount, 'type') === '--proc') &&
  (isFromHost(under) || originOf(under) === 'kernel');

/** `before` and `after` hold mounts by their points, in the shape of the observed view. */
export function mountDirection(point: string, before: Json, after: Json): Direction {
  const [old, now] = [at(before, point), at(after, point)];
  if (old !== null && now !== null)
    return overall(...[...FIELDS.keys()].map((field) => fieldDirection(field, old, now)));
  if ([old, now].some((mount) => originOf(mount) === 'engine')) return 'neutral';
  if (now === null) {
    const under = beneath(after, point);
    if (repeats(old, under)) return fieldDirection('readOnly', old, under);
    const protects = at(old, 'readOnly') && isFromHost(under);
    return hides(old, under) || protects ? 'weaker' : 'stronger';
  }
  const under = beneath(before, point);
  if (repeats(now, under)) return fieldDirection('readOnly', under, now);
  const addsWriting = originOf(now) === 'memory' && !at(now, 'readOnly') && at(under, 'readOnly');
  return hides(now, under) && !addsWriting ? 'stronger' : 'weaker';
}

/** A host path as a mount. The null device is how a file is hidden. */
export const bound = (from: string, readOnly: boolean, flags: string[] = []): MountSetting => ({
  origin: from === '/dev/null' ? 'device' : 'host',
  source: from,
  readOnly,
  flags,
});

/** Nearly every image links /var/run to /run, so the kernel lists a mount there under another path than was typed. */
export const resolved = (path: string): string => path.replace(/^\/var\/run(?=\/|$)/, '/run').replace(/(?<=.)\/+$/, '');
