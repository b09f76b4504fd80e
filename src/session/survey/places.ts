// Where the workload can write: one entry for each writable mount.
import { step } from '../../probe/steps.ts';
import { isPrivate } from '../inventory/mounts.ts';
import type { Mount } from '../inventory/types.ts';
import type { Sandbox } from '../sandbox.ts';
import { finishSearch, type Walk } from './search.ts';

export interface Place {
  mount: Mount;
  /** The topmost writable folders in it. Empty for a single file, or when none could be looked for. */
  folders: string[];
}

const MOST_FOLDERS = 8;

/** Leaves a mount out only when it is shown not to be writable. The host's mounts are never searched. */
export async function findPlaces(mounts: Mount[], sandbox: () => Sandbox): Promise<Place[]> {
  const open = mounts.filter(
    ({ owner, readOnly, standIn }) => !readOnly && owner !== 'kernel' && standIn !== 'per-job',
  );
  const closedAtTop = open.filter(
    (mount) => mount.kind === 'folder' && !mount.writable && (isPrivate(mount) || mount.owner === 'harness'),
  );
  const walk: Walk = (path) => step.writable(path, MOST_FOLDERS);
  const searches = new Map(closedAtTop.map((mount) => [mount, walk(mount.point)]));
  const job = searches.size > 0 ? await sandbox().run([...searches.values()]) : null;
  await job?.dispose();
  const places: Place[] = [];
  for (const mount of open) {
    const search = searches.get(mount);
    const found = search && (await finishSearch(job?.transcript.of(search) ?? null, walk, mounts, sandbox));
    const top = mount.kind === 'folder' && mount.writable ? [mount.point] : [];
    const folders = found?.rows.flatMap(({ path }) => (path?.startsWith('/') ? path : [])).sort() ?? top;
    const isClosed = mount.kind === 'folder' ? found?.complete : mount.kind !== 'file' || !mount.writable;
    if (folders.length > 0 || !isClosed) places.push({ mount, folders: folders.slice(0, MOST_FOLDERS) });
  }
  return places;
}
