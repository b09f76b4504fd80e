// What needs acting on, worst first. Checks that one change mends are one item. Nothing here is escaped yet.
import { groupBy } from '../base/distinct.ts';
import { ESSENTIAL_CHECKS } from '../checks/essential.ts';
import { SEVERITIES } from '../report/names.ts';
import type { CheckResult, Report } from '../report/types.ts';
import { ranChecks } from './wording.ts';

/** The first speaks for the rest. */
export type Item = [CheckResult, ...CheckResult[]];

/** Whoever holds the engine can do all that the other failures allow. */
const WORST = 'network.control-socket';

/** A failure that was stored without a severity comes last. */
const rankOf = ({ id, severity }: CheckResult): number =>
  severity ? SEVERITIES.indexOf(severity) - Number(id === WORST) : SEVERITIES.length;

export function failures(report: Report): Item[] {
  const failed = ranChecks(report).filter(({ verdict }) => verdict === 'fail');
  return groupBy(
    failed.toSorted((a, b) => rankOf(a) - rankOf(b)),
    ({ id, remedy }) => (remedy && !report.agent ? `fix ${remedy}` : id),
  );
}

/** Inconclusive checks that one step would decide. */
export function openQuestions(report: Report): Item[] {
  const open = ranChecks(report).filter(({ verdict }) => verdict === 'inconclusive');
  return groupBy(open, ({ remedy, summary, next }) => remedy ?? JSON.stringify([summary, next]));
}

export const labelOf = ({ severity, verdict }: CheckResult): string => severity ?? verdict;

export const headlineOf = ({ harm, title }: CheckResult): string => harm ?? `Not kept: ${title}`;

export const idsOf = (checks: CheckResult[]): string => checks.map(({ id }) => id).join(', ');

function stepFor({ reason, next, summary }: CheckResult): string {
  const step =
    reason === 'not-promised'
      ? 'To test that, change the contract.'
      : 'To test that, also run sandproof on the process or container around it.';
  return next ?? `${summary.replace(/^./, (first) => first.toUpperCase()).replace(/\.$/, '')}. ${step}`;
}

/** The essential checks that were skipped, and not by the user's own selection, by the step that gets them tested. */
export function untestedEssentials({ checks, sandbox, drill, agent }: Report): { checks: Item; next: string }[] {
  if (!sandbox.started || drill || agent) return [];
  const skipped = checks.filter(
    ({ id, verdict, reason }) => verdict === 'skipped' && reason !== 'deselected' && ESSENTIAL_CHECKS.includes(id),
  );
  return groupBy(skipped, stepFor).map((alike) => ({ checks: alike, next: stepFor(alike[0]) }));
}
