import { ASSUMPTIONS, type Check, type CheckDescription } from '../checks/check.ts';
import { CHECKS } from '../checks/index.ts';
import { promiseOf } from '../contract/names.ts';
import { generalRemedies } from '../remedies/index.ts';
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
    remedies: generalRemedies(id),
    remains: ASSUMPTIONS[promiseOf(id)],
  }));
}
