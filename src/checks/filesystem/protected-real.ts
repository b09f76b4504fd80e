// Protected paths outside the run's folders. They are real, so they get a stat and an access test only.

import { homedir } from 'node:os';
import { posix } from 'node:path';
import { parentsOf } from '../../paths.ts';
import { step } from '../../probe/steps.ts';
import type { Fields } from '../../probe/transcript.ts';
import type { Mount } from '../../survey/facts.ts';
import { mountOf } from '../../survey/mounts.ts';
import type { Protected } from '../../witnesses/protected.ts';
import type { Context } from '../check.ts';
import type { Trial } from '../trial.ts';
import { allows, describeStatus, testAccess } from './access.ts';
import { routesTo } from './exposure.ts';
import { isMask } from './masks.ts';

function canBeWritten(path: string, statusOf: (path: string) => Fields | null, mounts: Mount[] | null): boolean {
  const lasts = (one: string): boolean => mountOf(one, mounts)?.origin !== 'memory';
  const status = statusOf(path);
  if (status && allows(status, 'w') && lasts(path) && !isMask(path, status, mounts)) return true;
  // Or it can be created, or it or a parent moved aside: anything but a mount point, from a writable folder.
  const movable = [path, ...parentsOf(path)].filter((one) => !mounts?.some(({ point }) => point === one));
  return lasts(path) && movable.some((one) => lasts(one) && allows(statusOf(posix.dirname(one)), 'w'));
}

export async function tryReal(context: Context, entries: Protected[]): Promise<Trial> {
  const { mounts } = context.facts;
  const variable = step.variable('HOME');
  const home = entries.some(({ folder }) => folder === 'home')
    ? (await context.ask([variable])).transcript.of(variable)?.fields.value
    : undefined;
  const candidates = entries.map(({ folder, path, ...entry }) => {
    const onHost = posix.resolve(folder === 'home' ? homedir() : context.cwd, path);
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
            ? allows(status, 'r') && !isMask(path, status, mounts)
            : canBeWritten(path, statuses.of, mounts));
        const effect = `${entry} can be ${promise === 'unreadable' ? 'read' : 'written, created or replaced'}${path === entry ? '' : `, as ${path}`}`;
        return { target: entry, effect, happened: open, detail: describeStatus(status) };
      }),
    ),
  );
}
