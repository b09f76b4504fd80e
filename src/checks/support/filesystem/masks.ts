// /dev/null, an empty tmpfs or an empty file in a path's place passes an access test, and is not the path.

import { mountOf } from '../../../base/mount-table.ts';
import { type Fields, numberIn } from '../../../probe/transcript.ts';
import type { Context } from '../../views.ts';

/** The size that a tmpfs gives a folder with nothing in it. */
const EMPTY_IN_MEMORY = 40;

export function isMask({ inventory, runner }: Context<'files'>, path: string, status: Fields): boolean {
  if (status.number === '1:3') return path !== '/dev/null';
  const mount = mountOf(path, inventory.mounts);
  const size = numberIn(status, 'size');
  if (mount?.origin === 'memory') return size !== null && size <= (status.kind === 'folder' ? EMPTY_IN_MEMORY : 0);
  if (mount?.point !== path || mount.sources.includes(path)) return false;
  return status.kind === 'folder'
    ? mount.sources.slice(0, 1).some((source) => runner.files.namesIn(source, 1)?.length === 0)
    : size === 0;
}
