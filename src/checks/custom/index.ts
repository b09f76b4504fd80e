// The built-in checks with the user's own among them.
import { type OwnCheckEntry, PROMISES } from '../../contract/types.ts';
import { type Check, promiseOf } from '../check.ts';
import { CHECKS } from '../index.ts';
import { guardedCheck } from './guarded.ts';
import { loadModule } from './module.ts';
import { pathCheck } from './path.ts';
import { reachableCheck } from './reachable.ts';
import { refusedCheck } from './refused.ts';

async function checkOf(entry: OwnCheckEntry): Promise<Check> {
  if (entry.kind === 'module') return guardedCheck(await loadModule(entry.module), entry);
  const check =
    entry.kind === 'refused'
      ? refusedCheck(entry)
      : entry.kind === 'reachable'
        ? reachableCheck(entry)
        : pathCheck(entry);
  return { ...check, title: entry.title ?? check.title, remedy: entry.remedy ?? check.remedy };
}

/** In the order of a report: each own check follows the built-in ones of its promise. */
export async function withOwnChecks(entries: OwnCheckEntry[]): Promise<Check[]> {
  const all = [...CHECKS, ...(await Promise.all(entries.map(checkOf)))];
  return PROMISES.flatMap((promise) => all.filter(({ id }) => promiseOf(id) === promise));
}
