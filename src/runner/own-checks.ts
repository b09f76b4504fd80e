// The built-in checks with the user's own among them.

import type { Check } from '../checks/check.ts';
import { guardedCheck } from '../checks/custom/guarded.ts';
import { pathCheck } from '../checks/custom/path.ts';
import { reachableCheck } from '../checks/custom/reachable.ts';
import { refusedCheck } from '../checks/custom/refused.ts';
import { CHECKS } from '../checks/index.ts';
import { PROMISES, promiseOf } from '../contract/names.ts';
import type { OwnCheckEntry } from '../contract/types.ts';
import { loadModule } from './own-module.ts';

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
