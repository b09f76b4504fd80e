// Where the workload can write: one entry for each writable mount.
import { step } from '../../probe/steps.ts';
import { isPrivate } from '../inventory/mounts.ts';
import type { Mount } from '../inventory/types.ts';
import type { Sandbox } from '../sandbox.ts';

export interface Place {
  mount: Mount;
  /** The topmost writable folders in it. Empty for a single file, or when none could be looked for. */
  folders: string[];
}

const MOST_FOLDERS = 8;

/** Leaves a mount out only when it is shown not to be writable. The host's mounts are never searched. */
export async function findPlaces(mounts: Mount[], sandbox: () => Sandbox): Promise<Place[]> {
  const open = mounts.filter(({ owner, readOnly }) => !readOnly && owner !== 'kernel');
  const closedAtTop = open.filter((mount) => mount.kind === 'folder' && !mount.writable && isPrivate(mount));
  const searches = new Map(closedAtTop.map((mount) => [mount, step.writable(mount.point, MOST_FOLDERS)]));
  const job = searches.size > 0 ? await sandbox().run([...searches.values()]) : null;
  await job?.dispose();
  return open.flatMap((mount): Place[] => {
    if (mount.kind !== 'folder') return mount.kind === 'file' && mount.writable ? [{ mount, folders: [] }] : [];
    const search = searches.get(mount);
    if (!search) return [{ mount, folders: mount.writable ? [mount.point] : [] }];
    const reply = job?.transcript.of(search);
    const folders = reply?.rows.flatMap(({ path }) => (path?.startsWith('/') ? path : [])).sort() ?? [];
    return folders.length === 0 && reply?.fields.complete === '1' ? [] : [{ mount, folders }];
  });
}
