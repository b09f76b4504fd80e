// Which of the user's data a job could write to, and so what must be copied before one runs.
import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { AnnouncedMount } from '../../backends/backend.ts';
import { UsageError } from '../../base/errors.ts';
import { plain } from '../../base/escape.ts';
import { isWithin } from '../../base/paths.ts';
import { joinWords } from '../../base/words.ts';
import { orNull } from '../../host/files.ts';
import type { Inventory } from '../../report/types.ts';
import type { Mount } from '../../session/inventory/types.ts';

/** One mount's files. */
export interface Data {
  point: string;
  readOnly: boolean;
  /** On the host. Null where the host cannot tell. */
  path: string | null;
  /** The engine's name for it, if it is a volume. */
  volume: string | null;
  isSample?: boolean;
}

/** Host folders by the points at which they stand in for the real data. */
export type Samples = Record<string, string>;

export function readSamples(given: Samples, cwd: string): Samples {
  const entries = Object.entries(given).map(([point, path]) => {
    const real = orNull(() => realpathSync(resolve(cwd, path)));
    if (!point.startsWith('/') || !path) throw new UsageError('write --sample as POINT=FOLDER, such as /data=./sample');
    if (!real) throw new UsageError(plain(`the sample for ${point} is missing: there is no ${path}`));
    return [resolve(point), real];
  });
  return Object.fromEntries(entries);
}

/** No job has run on it. */
export function uncopied({ point, path, volume }: Data, why: string): UsageError {
  const name = volume ? `the volume ${volume}` : (path ?? 'what is mounted');
  const how =
    path === '/'
      ? 'Mount the root read-only, and each folder that the jobs write to on its own.'
      : `Put a small sample of it in a folder, and add --sample ${joinWords([`${point}=FOLDER`])}.`;
  return new UsageError(
    plain(
      `A job could write to ${name} at ${point}, and harden runs jobs only on copies. But ${why}, so no job was run there and nothing was written. ${how}`,
    ),
  );
}

/** A socket or a device holds no files, and neither do the kernel's own folders. */
const holdsFiles = ({ kind, sources }: Mount): boolean =>
  ['folder', 'file', 'unreachable'].includes(kind) &&
  !sources.some((source) => /^\/(dev$|(proc|sys)(\/|$))/.test(source));

/** The mounts that show the user's files. Null if the sandbox's mounts could not be listed. */
export const usersMounts = ({ mounts }: Inventory, mayBindRoot = false): Mount[] | null =>
  mounts?.filter(
    (mount) =>
      holdsFiles(mount) && (mount.owner === 'host' || (mayBindRoot && mount.origin === 'image' && !mount.fillable)),
  ) ?? null;

function isHome(path: string): boolean {
  const own = orNull(() => realpathSync(homedir())) ?? homedir();
  return isWithin(own, path) || /^\/(root|(var\/)?home(\/[^/]+)?)$/.test(path);
}

function whyUncopyable({ path, volume }: Data, copiesGoTo: string): string | null {
  if (volume) return null;
  if (path === null) return 'this machine cannot read it';
  if (path === '/') return "that is this machine's whole root";
  if (isHome(path)) return 'that is or holds a home folder';
  return isWithin(copiesGoTo, path) ? 'the copies would lie inside it' : null;
}

export function refuseStraySamples(inventory: Inventory, samples: Samples): void {
  const stray = Object.keys(samples).find((point) => !usersMounts(inventory, true)?.some((one) => one.point === point));
  if (stray) throw new UsageError(plain(`--sample names ${stray}, and the sandbox has no host folder or volume there`));
}

/** With a sample in the place of what has one. */
export function dataIn(mounts: Mount[], announced: AnnouncedMount[], samples: Samples): Data[] {
  return mounts.map(({ point, readOnly, sources: [source = null] }) => {
    const volume = announced.find((one) => one.point === point)?.volume ?? null;
    const sample = samples[point];
    return { point, readOnly, path: sample ?? source, volume: sample ? null : volume, isSample: Boolean(sample) };
  });
}

/** The writable data, and whatever else shows the same files. Throws a UsageError if some of it cannot be copied. */
export function toCopy(data: Data[], sameHost: boolean, copiesGoTo: string): Data[] {
  const wanted = data.filter(({ readOnly, isSample }) => !readOnly || isSample);
  for (const one of wanted) {
    if (!sameHost)
      throw new UsageError(
        plain(
          `A job could write to the mount at ${one.point}, which is on another machine, and harden runs jobs only on copies. No job was run. Run harden on that machine.`,
        ),
      );
    const why = whyUncopyable(one, copiesGoTo);
    if (why) throw uncopied(one, why);
  }
  return data.filter((one) => wanted.some((other) => one === other || liesIn(one, other)));
}

export const liesIn = (one: Data, other: Data): boolean =>
  (one.volume !== null && one.volume === other.volume && one.path === other.path) ||
  (one.path !== null && other.path !== null && isWithin(one.path, other.path));
