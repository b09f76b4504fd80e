// The one source of `checks`, `explain` and the check reference.
import type { PromiseName } from '../contract/types.ts';
import type { Subject } from '../evidence/report.ts';
import { REMEDIES } from '../remedies/index.ts';
import { suiteMembers, suiteNames } from '../runner/selection.ts';
import { ASSUMPTIONS, type Check, promiseOf } from './check.ts';
import { CHECKS } from './index.ts';

export interface CheckDescription {
  id: string;
  promise: PromiseName;
  title: string;
  method: string;
  subject: Subject;
  /** The permitted path must work. */
  positive: boolean;
  suites: string[];
  hooks: string[];
  folders: string[];
  remedy: string;
  /** The setting, by runtime. */
  remedies: Record<string, string>;
  /** What must still be trusted when its promise holds. */
  remains: string;
}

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
