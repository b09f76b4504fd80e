// A mount inside a host folder needs a mount point there. The launcher makes a missing one, if it can write the folder.
import { dirname } from 'node:path';
import { mountOf } from '../../base/mount-table.ts';
import { isWithin, rebase } from '../../base/paths.ts';
import { namesIn, statusOf } from '../../host/files.ts';
import type { Change, Situation } from '../../remedies/types.ts';
import { resolved } from '../../settings/mounts.ts';

interface MadePoint {
  inner: string;
  outer: string;
  /** The host folder in which it is made. */
  parent: string;
}

function isEmpty(path: string): boolean {
  const status = statusOf(path);
  return status?.isDirectory() ? !namesIn(path, 1)?.length : !status?.size;
}

/** The mount points that are empty. An earlier start may have made them, so fresh data may lack them. */
function madePoints({ mounts }: Situation): MadePoint[] {
  return mounts.flatMap(({ point: inner }) => {
    const outer = mountOf(dirname(inner), mounts);
    const [source] = outer?.sources ?? [];
    if (outer?.owner !== 'host' || outer.readOnly || outer.point === '/' || !source) return [];
    const path = rebase(inner, outer.point, source);
    let parent = dirname(path);
    while (parent !== source && isWithin(parent, source) && namesIn(parent, 2)?.length === 1) parent = dirname(parent);
    return isEmpty(path) ? { inner, outer: outer.point, parent } : [];
  });
}

function canWrite(uid: number, folder: string): boolean {
  const status = statusOf(folder);
  return status !== null && (Number(status.uid) === uid || (Number(status.mode) & 0o002) !== 0);
}

/** The mount whose point could no longer be made after the change. */
export function pointBarredBy({ closes, launchesAs }: Change, situation: Situation): string | undefined {
  if (closes === undefined && launchesAs === undefined) return undefined;
  return madePoints(situation).find(({ outer, parent }) =>
    launchesAs === undefined ? resolved(outer) === resolved(closes ?? '') : !canWrite(launchesAs, parent),
  )?.inner;
}
