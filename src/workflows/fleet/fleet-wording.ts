// What every format says about a fleet. Nothing here is escaped yet.

import { countsOf, plural } from '../../formats/wording.ts';
import type { Fleet, FleetGroup, Trouble } from './merge-types.ts';

const MOST_NAMED = 20;

/** Odd nodes are all named, since those are the ones to go and look at. */
export function nodesOf({ nodes, odd }: FleetGroup): string {
  const more = odd ? 0 : nodes.length - MOST_NAMED;
  return more > 0 ? `${nodes.slice(0, MOST_NAMED).join(', ')} and ${more} more` : nodes.join(', ');
}

const failureOf = ({ weaker }: FleetGroup): string => (weaker ? 'FAILED: weaker than its baseline' : 'FAILED');

export function groupFacts(group: FleetGroup): string {
  const counts = countsOf(group).map(({ text }) => text);
  return `${plural(group.nodes.length, 'node')}, ${group.fingerprint.slice(0, 19)}: ${counts.join(', ')}${group.outcome === 'fail' ? `. ${failureOf(group)}` : ''}`;
}

export const SAME_FINGERPRINT =
  "the usual nodes' fingerprint, but not their verdicts: the cause is something that the configuration does not show";

export const TIED = 'No group is the largest, so the one that did best counts as usual';

/** Those that the differences do not already give. */
export const sharedTroubles = ({ troubles, odd }: FleetGroup): Trouble[] =>
  troubles.filter(({ id }) => !odd?.verdicts.some((verdict) => verdict.id === id));

export function fleetOutcome({ summary, groups }: Fleet): string {
  const odd = groups.reduce((total, group) => total + (group.odd ? group.nodes.length : 0), 0);
  const counts = [
    `${summary.pass} passed`,
    summary.fail > 0 && `${summary.fail} failed`,
    summary.undecided > 0 && `${summary.undecided} undecided`,
    summary.unanswered > 0 && `${summary.unanswered} gave no answer`,
  ];
  const alike = odd > 0 ? `; ${odd} ${odd === 1 ? 'is' : 'are'} odd` : '';
  return `${plural(summary.nodes, 'node')}: ${counts.filter(Boolean).join(', ')}${alike}`;
}
