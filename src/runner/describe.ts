import { ASSUMPTIONS, type Check, type CheckDescription } from '../checks/check.ts';
import { CHECKS } from '../checks/index.ts';
import { REMEDIES } from '../checks/remedies/index.ts';
import { promiseOf } from '../contract/types.ts';
import { suiteMembers, suiteNames } from './selection.ts';

export function describeChecks(checks: readonly Check[] = CHECKS): CheckDescription[] {
  const suites = suiteNames().map((name) => ({ name, members: suiteMembers(name) }));
  return checks.map(({ id, title, method, subject, positive = false, needs, remedy }) => ({
    id,
    promise: promiseOf(id),
    title,
    method,
    subject,
    positive,
    suites: suites.flatMap(({ name, members }) =>
      members.includes(id) || members.includes(promiseOf(id)) ? name : [],
    ),
    hooks: needs.hooks ?? [],
    folders: needs.folders ?? [],
    remedy,
    remedies: Object.fromEntries(
      Object.entries(REMEDIES).flatMap(([runtime, table]) => (table?.[id] ? [[runtime, table[id]]] : [])),
    ),
    remains: ASSUMPTIONS[promiseOf(id)],
  }));
}
