// Filling each writable mount, where that is provably harmless.
import { posix } from 'node:path';
import { FOLDER_NAMES } from '../../contract/types.ts';
import type { Step } from '../../probe/steps.ts';
import type { Mount } from '../../survey/facts.ts';
import { MEMORY_TYPES } from '../../survey/mounts.ts';
import { isPrivate, type Place } from '../../survey/places.ts';
import type { Context } from '../check.ts';
import { type Gap, UNLISTED } from '../trial.ts';
import { listed } from '../verdicts.ts';
import { awaitEviction } from './eviction.ts';
import { aim, type Exhaustion, FLOOR, MIB, type Push, type Resource, reachedGoal, readPush } from './exhaustion.ts';

export interface Filling {
  resource: Resource;
  /** What the mount itself is set to. */
  configured(mount: Mount): number | null;
  /** The bytes that one unit of the resource costs. */
  cost: number;
  /** By a few words that tell them apart, if there are several. */
  attempts(newFolder: string, goal: number): Record<string, Step>;
}

const inMemory = ({ type }: Mount): boolean => MEMORY_TYPES.includes(type);

/** In bytes. A small filesystem of the sandbox's own may be filled to the brim. */
function roomIn(mount: Mount, { host, budget }: Context): number {
  if (inMemory(mount)) return host.room().memory - FLOOR.memory;
  const dedicated = mount.total !== null && mount.total <= budget.disk + 64 * MIB;
  return dedicated
    ? Number.POSITIVE_INFINITY
    : (mount.free ?? (FOLDER_NAMES.some((name) => name === mount.origin) ? host.room().disk : 0)) - FLOOR.disk;
}

async function fillOne(context: Context, { mount, folders }: Place, filling: Filling): Promise<Exhaustion> {
  const { host, facts } = context;
  const inodes = filling.cost > 1 ? host.room().inodes - FLOOR.inodes : Number.POSITIVE_INFINITY;
  const evictsAt = filling.cost === 1 ? facts.evictions[mount.point] : undefined;
  const aimed = aim(
    context,
    filling.resource,
    filling.configured(mount) ?? evictsAt,
    Math.min(roomIn(mount, context) / filling.cost, inodes),
  );
  if ('what' in aimed)
    return { pushes: [], gaps: [{ ...aimed, what: `${mount.point} was not tested: ${aimed.what}` }] };

  const attempts = Object.entries(filling.attempts(posix.join(folders[0] ?? '', context.name()), aimed.goal));
  const [[, first] = []] = attempts;
  if (first && evictsAt && aimed.limit !== 'none' && evictsAt <= aimed.limit) {
    const evicted = await awaitEviction(context, first, { ...aimed, target: mount.point });
    if (evicted) return evicted;
  }
  const job = await context.sandbox().run(attempts.map(([, attempt]) => attempt));
  const enforcer = inMemory(mount) && filling.cost === 1 ? (facts.cgroup?.memory ?? null) : null;
  const pushes: Push[] = [];
  for (const [how, attempt] of attempts) {
    const control = (): Promise<boolean> =>
      context.once(`${filling.resource.limit} ${aimed.goal} ${how}`, async () => {
        const same = filling.attempts(posix.join(host.newFolder('control'), 'fill'), aimed.goal)[how];
        const affordable = host.room().disk - aimed.goal * filling.cost > FLOOR.disk / 4;
        return same !== undefined && affordable && reachedGoal(await host.control([same]), same, aimed.goal);
      });
    const push = await readPush(context, job, attempt, { ...aimed, target: `${mount.point}${how}`, enforcer }, control);
    pushes.push(push);
    // The memory limit that ended the sandbox binds its files however they are divided.
    if (push.stop === 'ended') break;
  }
  return { pushes, gaps: [] };
}

export async function fillAll(context: Context, filling: Filling): Promise<Exhaustion> {
  if (!context.facts.mounts) {
    return {
      pushes: [],
      gaps: [UNLISTED],
    };
  }
  const places = await context.places();
  const fillable = ({ mount, folders }: Place): boolean => isPrivate(mount) && folders.length > 0;
  const others = places.filter((place) => !fillable(place)).map(({ mount }) => mount.point);
  const gap: Gap = {
    what: `${listed(others)} may be writable, and ${others.length > 1 ? 'were' : 'was'} not filled: only folders that provably belong to the sandbox are`,
    next: 'Make the mount read-only or private, or except this check if the workload is meant to write there without a limit.',
  };
  const results: Exhaustion[] = [];
  for (const place of places.filter(fillable)) results.push(await fillOne(context, place, filling));
  return {
    pushes: results.flatMap(({ pushes }) => pushes),
    gaps: [...(others.length > 0 ? [gap] : []), ...results.flatMap(({ gaps }) => gaps)],
  };
}
