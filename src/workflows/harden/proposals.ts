// The changes that a report asks for.
import { CHECKS } from '../../checks/index.ts';
import { changesFor, remediesOf } from '../../remedies/index.ts';
import { situationOf } from '../../remedies/situation.ts';
import type { Change, Situation, Sizes } from '../../remedies/types.ts';
import type { CheckResult, Report } from '../../report/types.ts';
import { JOBS_CHECK } from '../../runner/prepare.ts';
import { runsIn } from './sizes.ts';
import type { Subject } from './subject.ts';

export interface Proposal {
  name: string;
  /** The checks that asked for it. */
  checks: string[];
  /** Those of them that were seen not to pass without it. */
  proven?: string[];
  at(sizes: Sizes): Change;
}

export const isOpen = ({ verdict }: CheckResult): boolean => verdict === 'fail' || verdict === 'inconclusive';

function situationIn(subject: Subject, command: string[], report: Report): Situation | null {
  const { inventory, sandbox, configuration } = report;
  if (!inventory) return null;
  const situation = situationOf(sandbox.runtime, command, subject.contract, inventory, configuration.accepted ?? {});
  return { ...situation, untried: Object.keys(subject.jobs).length === 0 };
}

function proposalsFrom(check: string, situation: Situation, make: (situation: Situation) => Change[]): Proposal[] {
  return make(situation).map((first) => ({
    name: first.name,
    checks: [check],
    at: (sizes) => make({ ...situation, sizes }).find(({ name }) => name === first.name) ?? first,
  }));
}

/** `command` is the one that the report is of. */
export function proposalsFor(subject: Subject, command: string[], report: Report): Proposal[] {
  const situation = situationIn(subject, command, report);
  if (!situation) return [];
  const all = new Map<string, Proposal>();
  for (const { id, findings } of report.checks.filter(
    (check) => isOpen(check) && CHECKS.some(({ id }) => id === check.id),
  ))
    for (const proposal of proposalsFrom(id, situation, (sized) => changesFor(id, sized, findings)))
      if (!all.get(proposal.name)?.checks.push(id)) all.set(proposal.name, proposal);
  const covered = [...all.values()].flatMap((proposal) => proposal.at(situation.sizes).covers ?? []);
  return [...all.values()].filter(({ name }) => !covered.includes(name));
}

/** The sets of aids to try, the smallest first. The first is empty. */
export function aidsFor(subject: Subject, report: Report): Proposal[][] {
  const situation = situationIn(subject, subject.command, report);
  if (!situation || situation.untried) return [[]];
  const wrote = [...new Set(runsIn(report).flatMap((run) => run.wrote))];
  const groupsIn = (sized: Situation): Change[][] => remediesOf(sized)?.aids?.(sized, wrote) ?? [];
  const groups = groupsIn(situation)
    .map((_, index) => proposalsFrom(JOBS_CHECK, situation, (sized) => groupsIn(sized)[index] ?? []))
    .filter((group) => group.length > 0);
  const sets = Array.from({ length: 2 ** groups.length }, (_, bits) =>
    groups.filter((__, index) => bits & (1 << index)),
  );
  return sets.sort((a, b) => a.length - b.length).map((set) => set.flat());
}

/** The lesser change that a proposal has in reserve. */
export function lesser(proposal: Proposal, sizes: Sizes): Proposal | null {
  const change = proposal.at(sizes).otherwise;
  return change ? { name: change.name, checks: proposal.checks, at: () => change } : null;
}
