// Runs the jobs on copies, and sees what they do with each mount.

import { UsageError } from '../../base/errors.ts';
import { now } from '../../base/time.ts';
import { isSystemSoftware } from '../../checks/support/filesystem/exposure.ts';
import { type JobRun, runJob } from '../../checks/support/resources/own-job.ts';
import type { Context } from '../../checks/views.ts';
import type { Contract } from '../../contract/types.ts';
import { statusOf } from '../../host/files.ts';
import { type Reading, watchingReads } from '../../host/read-watch.ts';
import { listTree, type Tree } from '../../host/tree.ts';
import type { Swap } from '../../remedies/types.ts';
import type { Mount } from '../../session/inventory/types.ts';
import { MOST_COPIED } from './copies.ts';
import { type Data, uncopied } from './data.ts';
import { lookAt } from './look-at.ts';
import { hasChanged, type Results, resultsIn } from './results.ts';

/** `named` is for one that a job's command names, and that it neither read nor wrote this time. */
export type MountUse = Reading | 'wrote' | 'named';

export interface JobsDone {
  runs: JobRun[];
  /** By mount point. A mount that harden would never take away may be left out. */
  uses: Map<string, MountUse>;
  results: Results;
  /** The owners of the mounts that the jobs may have used, those that they wrote to first. */
  owners: [uid: number, gid: number][];
  /** The point of a mount that is gone, and at which a job has left a file that goes with its sandbox. */
  strayAt: string | undefined;
  /** The longest that one took by the clock, in milliseconds. */
  longest: number;
}

const MOST_LISTED = { entries: 2 * MOST_COPIED.entries, bytes: Number.POSITIVE_INFINITY };

/** The user's mounts in the line as it is, their files, and the copies that take their places. */
export interface Copied {
  mounts: Mount[];
  data: Data[];
  swaps: Swap[];
  /** The points at which the changes have taken a mount away. */
  gone: string[];
}

/** Throws unless the sandbox that has really started can write to nothing of the user's but the copies. */
function refuseRealData(started: Mount[] | null, { data, swaps }: Copied): void {
  if (!started)
    throw new UsageError(
      "The sandbox's mounts cannot be listed, so harden cannot keep a job off your data. Give it a /proc.",
    );
  const isCopy = ({ point, sources }: Mount): boolean =>
    swaps.some((swap) => swap.point === point && sources.includes(swap.path));
  const real = started.find((mount) => !mount.readOnly && !mount.standIn && !isCopy(mount));
  if (!real) return;
  const unknown = { ...real, path: real.sources[0] ?? null, volume: null };
  throw uncopied(
    data.find(({ point }) => point === real.point) ?? unknown,
    'the sandbox did not take a copy in its place',
  );
}

/** Where the host's whole root shows, its other mounts come with it, and go only with it. */
export function mayBeRemoved(mount: Mount, mounts: Mount[], words: string[]): boolean {
  const hasHostsRoot = mounts.some(({ point, owner }) => point === '/' && owner === 'host');
  const comesWithRoot = mount.point === '/' || (hasHostsRoot && !words.includes(mount.point));
  return !mount.declared && !mount.standIn && !isSystemSoftware(mount) && !comesWithRoot;
}

/** The real folder has gone with its job. */
function ownerOfJobFolder({ sandbox }: Contract, point: string): { uid: string; gid: string } | undefined {
  const [uid, gid] = sandbox.copy?.perJob[point]?.split(':') ?? [];
  return uid && gid ? { uid, gid } : undefined;
}

const names = (text: string, path: string): boolean =>
  new RegExp(`(?<![\\w./-])${path.replace(/\W/g, '\\$&')}(?![\\w.-])`).test(text);

/** `started` are the user's mounts in the sandbox of `context`. */
export async function tryJobs(
  context: Context<'room' | 'watch' | 'usage' | 'output'>,
  started: Mount[] | null,
  copied: Copied,
): Promise<JobsDone> {
  refuseRealData(started, copied);
  const { mounts, data, swaps, gone } = copied;
  const pathOf = (point: string): string => [...swaps, ...data].find((one) => one.point === point)?.path ?? '';
  const words = context.contract.sandbox.command ?? [];
  const watched = mounts.filter((mount) => mayBeRemoved(mount, mounts, words)).map(({ point }) => point);
  const writable = swaps.filter(({ readOnly }) => !readOnly);
  const before = writable.map(({ path }) => listTree(path, MOST_LISTED));
  let [longest, strayAt]: [number, string | undefined] = [0, undefined];
  const looks = gone.map(lookAt);
  const [runs, readings] = await watchingReads(watched.map(pathOf), async () => {
    const done: JobRun[] = [];
    for (const [name, command] of Object.entries(context.contract.jobs ?? {})) {
      // The engine would follow a link that an earlier job has put in the place of a copy inside another.
      const moved = swaps.find(({ path }) => statusOf(path)?.isSymbolicLink() ?? done.length > 0);
      if (moved) throw uncopied({ ...moved, path: null, volume: null }, `the job before ${name} replaced its copy`);
      const began = now();
      const { run, transcript } = await runJob(
        context,
        name,
        command,
        looks.flatMap(({ steps }) => steps),
      );
      done.push(run);
      strayAt ??= looks.find((look) => look.findsFiles(transcript))?.point;
      longest = Math.max(longest, now() - began);
    }
    return done;
  });
  const uses = new Map<string, MountUse>(watched.map((point, index) => [point, readings[index] ?? 'unknown']));
  const texts = Object.values(context.contract.jobs ?? {}).flat();
  for (const point of watched)
    if (uses.get(point) === 'unread' && texts.some((text) => names(text, point))) uses.set(point, 'named');
  const results = writable.flatMap(({ point, path }, index) => {
    const [old, after] = [before[index] as Tree, listTree(path, MOST_LISTED)];
    if (hasChanged(old, after)) uses.set(point, 'wrote');
    return [...resultsIn(point, old, after)];
  });
  const rank = ({ point }: Data): number => Number(uses.get(point) !== 'wrote');
  const used = data.filter((one) => uses.get(one.point) !== 'unread').sort((a, b) => rank(a) - rank(b));
  const owners = used.flatMap(
    ({ point }) => ownerOfJobFolder(context.contract, point) ?? statusOf(pathOf(point)) ?? [],
  );
  return {
    runs,
    uses,
    results: new Map(results),
    owners: owners.map(({ uid, gid }) => [Number(uid), Number(gid)]),
    strayAt,
    longest,
  };
}
