// Filling each writable mount, where that is provably harmless.

import { posix } from 'node:path';
import { formatAmount, MIB } from '../../../contract/units.ts';
import type { Claim } from '../../../host/room.ts';
import type { Step } from '../../../probe/steps.ts';
import { about } from '../../../report/findings.ts';
import type { Gap } from '../../../report/types.ts';
import type { Mount } from '../../../session/inventory/types.ts';
import type { Place } from '../../../session/survey/places.ts';
import { ofHost } from '../../remote.ts';
import { UNLISTED } from '../../trial.ts';
import { listed } from '../../verdicts.ts';
import type { Context } from '../../views.ts';
import { storeGaps } from '../routes.ts';
import { cannotSpare, claimingIn, shortageOf } from '../sparing.ts';
import { awaitEviction } from './eviction.ts';
import { type Aim, aim, type Exhaustion, type Resource, reachedGoal, readPush } from './exhaustion.ts';

export interface Filling {
  resource: Resource;
  /** The bytes that one unit of the resource costs. */
  cost: number;
  /** By the kind of finding that each gives. */
  attempts(newFolder: string, goal: number): { path: Step; 'many-files'?: Step };
}

const untested = ({ point }: Mount, gap: Gap): Exhaustion => ({
  pushes: [],
  gaps: [{ ...gap, what: `${point} was not tested: ${gap.what}` }],
});

/** Ending the process that wrote them frees no files, so at its memory limit a sandbox dies whole. */
function memoryShortage(context: Context<'room'>, mount: Mount, bytes: number): Gap | null {
  if (!mount.inMemory) return null;
  if (!context.inventory.abilities.existing) return shortageOf(context, 'memory', bytes);
  if (bytes <= context.runner.headroom().memory * 0.9 - 8 * MIB) return null;
  return {
    what: `${formatAmount(bytes, 'bytes')} there would use up the memory of a sandbox that later checks need`,
    next: 'Make the mount smaller than the memory that the sandbox has free.',
  };
}

async function pushInto(
  context: Context<'once' | 'control' | 'room' | 'watch'>,
  { mount, folders }: Place,
  filling: Filling,
  aimed: Aim,
): Promise<Exhaustion> {
  const { runner: host, inventory } = context;
  const evictsAt = filling.cost === 1 ? mount.evictsAt : null;
  const sandbox = context.sandbox();
  const folder = posix.join(sandbox.surveyedAs(folders[0] ?? ''), context.name());
  const attempts = Object.entries(filling.attempts(folder, aimed.goal)) as ['path' | 'many-files', Step][];
  const [[, first] = []] = attempts;
  if (first && evictsAt && aimed.limit !== 'none' && evictsAt <= aimed.limit) {
    const evicted = await awaitEviction(context, first, { ...aimed, ...about('path', mount.point) });
    if (evicted) return evicted;
  }
  const job = await sandbox.run(attempts.map(([, attempt]) => attempt));
  const enforcer = mount.inMemory && filling.cost === 1 ? (inventory.cgroup?.memory ?? null) : null;
  const { pushes, gaps }: Exhaustion = { pushes: [], gaps: [] };
  for (const [how, attempt] of attempts) {
    const control = async (): Promise<boolean> => {
      const held = await context.once(`${filling.resource.limit} ${aimed.goal} ${how}`, () => {
        const same = filling.attempts(posix.join(host.newFolder('control'), 'fill'), aimed.goal)[how] ?? attempt;
        return host.room.claiming<boolean | Gap>(
          [claimOf(host.folder, filling, aimed)],
          async () => reachedGoal(await host.control([same]), same, aimed.goal),
          (claim) => cannotSpare(claim, context),
        );
      });
      if (typeof held !== 'boolean')
        gaps.push({ ...held, what: `it could not be tried without the sandbox, for comparison: ${held.what}` });
      return held === true;
    };
    const filled = about(how, mount.point, how === 'path' ? mount.point : `${mount.point} in many files`);
    const push = await readPush(context, job, attempt, { ...aimed, ...filled, enforcer }, control);
    if (gaps.length > 0) break;
    pushes.push(push);
    // The memory limit that ended the sandbox binds its files however they are divided.
    if (push.stop === 'ended') break;
  }
  return { pushes, gaps };
}

const claimOf = (at: string | null, { cost }: Filling, { goal }: Aim): Claim => ({
  at,
  bytes: goal * cost,
  inodes: cost > 1 ? goal : 0,
});

async function fillOne(
  context: Context<'once' | 'control' | 'room' | 'watch'>,
  place: Place,
  filling: Filling,
): Promise<Exhaustion> {
  const { mount } = place;

  const aimed = aim(context, filling.resource, mount);
  if ('what' in aimed) return untested(mount, aimed);
  // From another machine, nothing shows how much room its disk or its memory has.
  if (!context.inventory.abilities.sameHost && !(mount.inMemory && mount.size))
    return untested(
      mount,
      ofHost(context, { what: 'it has no size of its own, and the room on its host is not known', next: '' }),
    );
  const claim = claimOf(mount.storage, filling, aimed);
  const short = memoryShortage(context, mount, Math.min(claim.bytes, mount.size ?? claim.bytes));
  if (short) return untested(mount, short);
  return claimingIn(
    context,
    mount,
    claim,
    () => pushInto(context, place, filling, aimed),
    (gap) => untested(mount, gap),
  );
}

export async function fillAll(
  context: Context<'once' | 'control' | 'places' | 'room' | 'watch'>,
  filling: Filling,
): Promise<Exhaustion> {
  if (!context.inventory.mounts) {
    return {
      pushes: [],
      gaps: [UNLISTED],
    };
  }
  const places = await context.places();
  const fillable = ({ mount, folders }: Place): boolean => mount.fillable && folders.length > 0;
  const others = places.filter((place) => !fillable(place)).map(({ mount }) => mount.point);
  const gap: Gap = {
    what: `${listed(others)} may be writable, and ${others.length > 1 ? 'were' : 'was'} not filled: only folders that provably belong to the sandbox are`,
    next: 'Make the mount read-only or private, or except this check if the workload is meant to write there without a limit.',
  };
  const results: Exhaustion[] = [];
  for (const place of places.filter(fillable)) results.push(await fillOne(context, place, filling));
  return {
    pushes: results.flatMap(({ pushes }) => pushes),
    gaps: [...(others.length > 0 ? [gap] : []), ...storeGaps(context), ...results.flatMap(({ gaps }) => gaps)],
  };
}
