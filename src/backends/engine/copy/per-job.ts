// Which of a container's host folders were made for its job alone.
import { statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { isWithin } from '../../../base/paths.ts';
import { orNull } from '../../../host/files.ts';
import type { Inspection } from '../access.ts';
import { announcedMounts } from '../mounts.ts';

export interface Inspected {
  container: Inspection;
  perJob: Record<string, string>;
}

/** A folder that is no older than this when the container is created may have been made for it. */
const JUST_MADE_MS = 10_000;

/** By mount point: the owner and mode of each host path that looks like the job's own. Empty if it is gone already. */
function madeForJob(container: Inspection): Record<string, string> {
  const binds = announcedMounts(container, false).filter(({ origin, volume }) => origin === 'host' && !volume);
  const entries = binds.flatMap(({ point, source }) => {
    const status = orNull(() => ({ found: statSync(source ?? '', { throwIfNoEntry: false }) }));
    if (!status || !source) return [];
    if (!status.found) return [[point, '']];
    const { uid, gid, mode, birthtimeMs } = status.found;
    const isNew = Math.abs(Date.parse(container.Created) - birthtimeMs) < JUST_MADE_MS;
    const isPassing = [tmpdir(), '/tmp', '/var/tmp'].some((top) => isWithin(source, top)) || /[\da-f]{8}/.test(source);
    return isNew && isPassing ? [[point, `${uid}:${gid}:${mode.toString(8)}`]] : [];
  });
  return Object.fromEntries(entries) as Record<string, string>;
}

export const withJobFolders = (container: Inspection): Inspected => ({ container, perJob: madeForJob(container) });
