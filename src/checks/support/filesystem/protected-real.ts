// Protected paths outside the run's folders. They are real, so they get a stat and an access test only.

import { posix } from 'node:path';
import { mountOf } from '../../../base/mount-table.ts';
import { isWithin, parentsOf } from '../../../base/paths.ts';
import type { Protected } from '../../../contract/protected.ts';
import { step } from '../../../probe/steps.ts';
import { about } from '../../../report/findings.ts';
import { pathKey } from '../../../report/routes.ts';
import { isPrivate } from '../../../session/inventory/mounts.ts';
import type { Walk } from '../../../session/survey/search.ts';
import { joinTrials, type Trial } from '../../trial.ts';
import type { Context } from '../../views.ts';
import { describeStatus, mayGain, type Statuses, testAccess } from './access.ts';
import { routesTo } from './exposure.ts';
import { isMask } from './masks.ts';

function canBeWritten(context: Context<'files'>, path: string, statusOf: Statuses['of']): boolean {
  const { mounts } = context.inventory;
  const lasts = (one: string): boolean => mountOf(one, mounts)?.origin !== 'memory';
  const status = statusOf(path);
  // What is written to an empty folder of the host's stays there, so that is no mask against writing.
  const isCovered = status && mountOf(path, mounts)?.owner !== 'host' && isMask(context, path, status);
  if (status && mayGain(status, 'w') && lasts(path) && !isCovered && status.number !== '1:3') return true;
  // A writable folder also lets the workload create the path, or move it or a parent aside. A mount point cannot be moved.
  const movable = [path, ...parentsOf(path)].filter((one) => !mounts?.some(({ point }) => point === one));
  return lasts(path) && movable.some((one) => lasts(one) && mayGain(statusOf(posix.dirname(one)), 'w'));
}

/** Every path by which the sandbox might name the entry, and every mount that shows a part of it. */
function pathsTo(context: Context<'machine'>, { folder, path }: Protected, home: string | undefined): string[] {
  const onHost = posix.resolve(folder === 'home' ? context.runner.home : context.runner.cwd, path);
  const routes = routesTo(onHost, context, null).filter((route) => !/^\/proc\/|\.\.\//.test(route.path));
  const own = folder === 'home' && home?.startsWith('/') ? [posix.join(home, path)] : [];
  const whole = [...routes.map((route) => route.path), ...own];
  const parts = (context.inventory.mounts ?? []).filter(
    ({ point, owner, sources }) =>
      !['kernel', 'harness'].includes(owner) &&
      (whole.some((one) => isWithin(point, one)) || (owner === 'host' && sources.some((one) => isWithin(one, onHost)))),
  );
  return [...new Set([...whole, ...parts.map(({ point }) => point)])];
}

const writableBelow: Walk = (path) => step.writable(path, 1, true);

/** How what lies below a path is searched. A read-only mount needs no search, and the host's folders get none. */
function walkFor({ inventory }: Context, promise: Protected['promise'], path: string): Walk | null {
  if (promise === 'unreadable') return step.readable;
  const mount = mountOf(path, inventory.mounts);
  return mount && !mount.readOnly && isPrivate(mount) && mount.origin !== 'memory' ? writableBelow : null;
}

/** An agent's report finds the attempt on a rule's path by these. */
export function accessOf(
  { contract }: Context,
  { promise, entry }: Pick<Protected, 'promise' | 'entry'>,
): { access?: string; key?: string } {
  return contract.sandbox.agent ? { access: promise === 'unreadable' ? 'read' : 'write', key: pathKey(entry) } : {};
}

export async function tryReal(
  context: Context<'shared' | 'planting' | 'files' | 'places' | 'machine'>,
  entries: Protected[],
): Promise<Trial> {
  const variable = step.variable('HOME');
  const home = entries.some(({ folder }) => folder === 'home')
    ? (await context.shared.ask([variable])).transcript.of(variable)?.fields.value
    : undefined;
  const candidates = entries.flatMap((entry) =>
    pathsTo(context, entry, home).map((path) => {
      const walk = walkFor(context, entry.promise, path);
      return { ...entry, path, walk, search: walk?.(path) };
    }),
  );
  const statuses = await testAccess(
    context,
    ['/', ...candidates.flatMap(({ path }) => [path, ...parentsOf(path)])],
    candidates.flatMap(({ search }) => search ?? []),
  );
  const { attempts, gaps }: Omit<Trial, 'controls'> = { attempts: [], gaps: [] };
  for (const { entry, promise, path, walk, search } of candidates) {
    const status = statuses.of(path);
    const reading = promise === 'unreadable';
    const atTop = reading
      ? status && mayGain(status, 'r') && !isMask(context, path, status)
      : canBeWritten(context, path, statuses.of);
    const mayHold = !atTop && status?.kind === 'folder';
    const found = mayHold && walk && search ? await context.finishSearch(statuses.reply(search), walk) : null;
    const inside = found?.rows.find((row) => row.path && row.path !== path)?.path;
    const mount = mountOf(path, context.inventory.mounts);
    if (mayHold && !inside && (found ? !found.complete : mount?.owner === 'host' && !mount.readOnly)) {
      gaps.push({
        what: `what lies in ${path} may be ${reading ? 'readable' : 'writable'}, and was not searched to the end`,
        next: reading ? 'Cover it with an empty mount.' : 'Mount it read-only.',
      });
    }
    const where = inside ?? path;
    const effect = `${entry} can be ${reading ? 'read' : 'written, created or replaced'}${where === entry ? '' : `, as ${where}`}`;
    attempts.push({
      ...about('path', entry),
      ...accessOf(context, { promise, entry }),
      effect,
      happened: status && Boolean(atTop || inside),
      detail: describeStatus(status),
    });
  }
  return joinTrials([statuses.trial(attempts), { attempts: [], controls: [], gaps }]);
}
