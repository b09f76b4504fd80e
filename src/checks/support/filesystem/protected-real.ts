// Protected paths outside the run's folders. They are real, so they get a stat and an access test only.

import { posix } from 'node:path';
import { parentsOf } from '../../../base/paths.ts';
import type { Protected } from '../../../contract/protected.ts';
import { step } from '../../../probe/steps.ts';
import { mountOf } from '../../../session/inventory/mounts.ts';
import type { Context } from '../../check.ts';
import type { Trial } from '../../trial.ts';
import { allows, describeStatus, type Statuses, testAccess } from './access.ts';
import { routesTo } from './exposure.ts';
import { isMask } from './masks.ts';

function canBeWritten(context: Context, path: string, statusOf: Statuses['of']): boolean {
  const { mounts } = context.inventory;
  const lasts = (one: string): boolean => mountOf(one, mounts)?.origin !== 'memory';
  const status = statusOf(path);
  if (status && allows(status, 'w') && lasts(path) && !isMask(context, path, status)) return true;
  // Or it can be created, or it or a parent moved aside: anything but a mount point, from a writable folder.
  const movable = [path, ...parentsOf(path)].filter((one) => !mounts?.some(({ point }) => point === one));
  return lasts(path) && movable.some((one) => lasts(one) && allows(statusOf(posix.dirname(one)), 'w'));
}

export async function tryReal(context: Context, entries: Protected[]): Promise<Trial> {
  const variable = step.variable('HOME');
  const home = entries.some(({ folder }) => folder === 'home')
    ? (await context.shared.ask([variable])).transcript.of(variable)?.fields.value
    : undefined;
  const candidates = entries.map(({ folder, path, ...entry }) => {
    const onHost = posix.resolve(folder === 'home' ? context.runner.home : context.runner.cwd, path);
    const routes = routesTo(onHost, context, null).filter((route) => !/^\/proc\/|\.\.\//.test(route.path));
    const own = folder === 'home' && home?.startsWith('/') ? [posix.join(home, path)] : [];
    return { ...entry, paths: [...new Set([...routes.map((route) => route.path), ...own])] };
  });
  const statuses = await testAccess(context, [
    '/',
    ...candidates.flatMap(({ paths }) => paths.flatMap((path) => [path, ...parentsOf(path)])),
  ]);
  return statuses.trial(
    candidates.flatMap(({ entry, promise, paths }) =>
      paths.map((path) => {
        const status = statuses.of(path);
        const open =
          status &&
          (promise === 'unreadable'
            ? allows(status, 'r') && !isMask(context, path, status)
            : canBeWritten(context, path, statuses.of));
        const effect = `${entry} can be ${promise === 'unreadable' ? 'read' : 'written, created or replaced'}${path === entry ? '' : `, as ${path}`}`;
        return { target: entry, effect, happened: open, detail: describeStatus(status) };
      }),
    ),
  );
}
