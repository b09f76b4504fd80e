// A folder that the workload can enter but not list hides nothing from a job that knows a name in it. So the host
// lists it, and the probe's search goes on from each name.
import { nameBytes, nameFrom } from '../../base/name-bytes.ts';
import { namesSeenBy } from '../../host/files.ts';
import { type Step, step } from '../../probe/steps.ts';
import type { Path } from '../../probe/table.ts';
import type { Fields, Reply } from '../../probe/transcript.ts';
import type { Mount } from '../inventory/types.ts';
import type { Sandbox } from '../sandbox.ts';

export interface Found {
  rows: Fields[];
  /** False if a search was cut short or went unanswered, or a closed folder could not be listed. */
  complete: boolean;
}

export type Walk = (path: Path) => Step;

const MOST_ROUNDS = 4;
const MOST_NAMES = 500;

export const closedIn = (reply: Reply | null): string[] => reply?.rows.flatMap(({ closed }) => closed ?? []) ?? [];

/** The paths in the folders. Null if the host cannot tell. */
async function listFromHost(sandbox: Sandbox, folders: string[]): Promise<string[] | null> {
  const hold = step.hold(1000);
  const job = sandbox.start([hold]);
  const probe = (await job.arrives(hold)) && (await job.waiter());
  const listed = folders.map((folder) => probe && namesSeenBy(probe.pid, nameBytes(folder), MOST_NAMES));
  job.release();
  await (await job.finished()).dispose();
  const paths = listed.flatMap((names, at) =>
    (names || []).map((name) => `${folders[at]?.replace(/\/$/, '')}/${nameFrom(name.toString('latin1'))}`),
  );
  return listed.every(Boolean) && paths.length <= MOST_NAMES ? paths : null;
}

/** `first` answers the step that `walk` made. Other mounts are left to searches of their own. */
export async function finishSearch(
  first: Reply | null,
  walk: Walk,
  mounts: Mount[],
  sandbox: () => Sandbox,
): Promise<Found> {
  const found: Found = { rows: [], complete: true };
  const points = mounts.map(({ point }) => point);
  for (let round = 0, replies = [first]; ; round++) {
    found.rows.push(...replies.flatMap((reply) => reply?.rows.filter((row) => !row.closed) ?? []));
    found.complete &&= replies.every((reply) => reply && (reply.error || reply.fields.complete === '1'));
    const closed = replies.flatMap(closedIn);
    if (closed.length === 0) return found;
    const paths = round < MOST_ROUNDS && (await listFromHost(sandbox(), closed));
    if (!paths) return { ...found, complete: false };
    const steps = paths.filter((path) => !points.includes(path)).map((path) => walk(path));
    const job = steps.length > 0 ? await sandbox().run(steps) : null;
    await job?.dispose();
    replies = steps.map((one) => job?.transcript.of(one) ?? null);
  }
}
