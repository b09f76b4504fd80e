// The host runs and trusts what harden writes. So a sandbox that can write to the folder around it gets it read-only.
import { dirname } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { plain } from '../../base/escape.ts';
import { mountOf } from '../../base/mount-table.ts';
import { isWithin, rebase } from '../../base/paths.ts';
import type { OutFolder } from '../../host/folder.ts';
import type { Report } from '../../report/types.ts';
import type { Proposal } from './proposals.ts';

interface Way {
  /** Where the sandbox sees the folder. */
  point: string;
  /** Otherwise a job could rename a folder above it, and put its own in that place. */
  canBeCovered: boolean;
  /** No other mount lies over it. */
  isOpen: boolean;
}

/** One for each writable mount that holds the folder. */
export function waysTo({ real }: OutFolder, { inventory }: Report): Way[] {
  const mounts = inventory?.mounts ?? [];
  return mounts.flatMap((mount) => {
    const source = mount.owner === 'host' && !mount.readOnly && mount.sources.find((one) => isWithin(real, one));
    if (!source) return [];
    const point = rebase(real, source, mount.point);
    const canBeCovered = dirname(real) === source;
    return { point, canBeCovered, isOpen: mountOf(point, mounts) === mount };
  });
}

export const guardsFor = (folder: OutFolder, report: Report): Proposal[] =>
  waysTo(folder, report).flatMap(({ point, canBeCovered, isOpen }) => {
    const name = `guard ${point}`;
    const binds = [{ point, path: folder.real, readOnly: true, isFolder: true }];
    const change = {
      name,
      pieces: [],
      binds,
      adds: [`${folder.shown} at ${point}, read-only, so that no job can change it`],
    };
    return isOpen && canBeCovered ? { name, checks: [], failed: [], at: () => change } : [];
  });

export function refuseOpenFolder(folder: OutFolder, report: Report): void {
  const way = waysTo(folder, report).find(({ isOpen }) => isOpen);
  if (way)
    throw new UsageError(
      plain(
        `a job could change the new command, since it sees ${folder.shown} at ${way.point}; choose a folder outside its mounts with --out`,
      ),
    );
}
