// The changes that a report asks for.
import { mapStrings } from '../../base/json.ts';
import { CHECKS } from '../../checks/index.ts';
import { aidsIn } from '../../remedies/by-check.ts';
import { changesFor } from '../../remedies/index.ts';
import { situationOf } from '../../remedies/situation.ts';
import type { Change, Situation, Sizes } from '../../remedies/types.ts';
import type { CheckResult, Inventory, Report } from '../../report/types.ts';
import { JOBS_CHECK } from '../../runner/prepare.ts';
import type { JobsDone } from './job-trial.ts';
import type { Subject } from './subject.ts';

export interface Proposal {
  name: string;
  /** The checks that asked for it, and those of them that had failed. */
  checks: string[];
  failed: string[];
  at(sizes: Sizes): Change;
}

export const isOpen = ({ verdict }: CheckResult): boolean => verdict === 'fail' || verdict === 'inconclusive';

export const changesOf = (proposals: Proposal[], sizes: Sizes): Change[] => proposals.map((one) => one.at(sizes));

/** `command` is the one that the report is of, and it has started. */
export function situationIn(subject: Subject, command: string[], report: Report, first: JobsDone | null): Situation {
  const { inventory, sandbox, configuration } = report;
  // A trial's contract has no file, so its folder is the working one.
  const accepted = mapStrings(configuration.accepted ?? {}, (text) => text.replace(/^\{here\}/, () => subject.cwd));
  const situation = situationOf(sandbox.runtime, command, subject.contract, inventory as Inventory, accepted);
  // A root that is held to files' modes cannot read or change what their owner can.
  const passesModes = inventory?.identity.capabilities?.some((name) => name.endsWith('DAC_OVERRIDE'));
  return { ...situation, untried: first === null, owners: (passesModes && first?.owners) || [] };
}

function proposalsFrom(situation: Situation, make: (situation: Situation) => Change[]): Proposal[] {
  return make(situation).map((first) => ({
    name: first.name,
    checks: [],
    failed: [],
    at: (sizes) => make({ ...situation, sizes }).find(({ name }) => name === first.name) ?? first,
  }));
}

/** The user comes first, since what else the jobs can do without depends on who they are. */
export function proposalsFor(situation: Situation, report: Report): Proposal[] {
  const all = new Map<string, Proposal>();
  const asking = report.checks.filter((check) => isOpen(check) && CHECKS.some(({ id }) => id === check.id));
  for (const { id, verdict, findings } of asking)
    for (const fresh of proposalsFrom(situation, (sized) => changesFor(id, sized, findings))) {
      const proposal = all.get(fresh.name) ?? fresh;
      proposal.checks.push(id);
      if (verdict === 'fail') proposal.failed.push(id);
      all.set(proposal.name, proposal);
    }
  const covered = [...all.values()].flatMap((proposal) => proposal.at(situation.sizes).covers ?? []);
  return [...all.values()]
    .filter(({ name }) => !covered.includes(name))
    .sort((a, b) => Number(b.name === 'user') - Number(a.name === 'user'));
}

/** The sets of aids to try, the smallest first. The first is empty. */
export function aidsFor(situation: Situation, first: JobsDone | null): Proposal[][] {
  if (!first) return [[]];
  const wrote = [...new Set(first.runs.flatMap((run) => run.wrote))];
  const groupsIn = (sized: Situation): Change[][] => aidsIn(sized, wrote);
  const groups = groupsIn(situation)
    .map((_, index) => proposalsFrom(situation, (sized) => groupsIn(sized)[index] ?? []))
    .filter((group) => group.length > 0);
  const sets = Array.from({ length: 2 ** groups.length }, (_, bits) =>
    groups.filter((__, index) => bits & (1 << index)),
  );
  return sets
    .sort((a, b) => a.length - b.length)
    .map((set) => set.flat().map((aid) => ({ ...aid, checks: [JOBS_CHECK] })));
}

/** The lesser changes that a proposal has in reserve, in order. */
export function lessersOf(proposal: Proposal, sizes: Sizes): Proposal[] {
  return (proposal.at(sizes).otherwise ?? []).map((change) => ({ ...proposal, name: change.name, at: () => change }));
}
