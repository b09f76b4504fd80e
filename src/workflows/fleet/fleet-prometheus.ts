// A fleet as metrics. The number of series does not grow with the fleet.
import { groupBy } from '../../base/distinct.ts';
import { gauge, RESULTS, type Sample } from '../../formats/metrics.ts';
import { SEVERITIES } from '../../report/names.ts';
import { fleetExitCode } from './merge.ts';
import type { Fleet, FleetGroup } from './merge-types.ts';

const [MOST_NODES, MOST_CHECKS] = [50, 300];

export function renderFleetPrometheus(fleet: Fleet): string {
  const { summary, groups, unanswered, finished } = fleet;
  const nodesWhere = (holds: (group: FleetGroup) => unknown): number =>
    groups.reduce((total, group) => total + (holds(group) ? group.nodes.length : 0), 0);
  const troubles = groups.flatMap(({ troubles, nodes }) => troubles.map((one) => ({ ...one, count: nodes.length })));
  const named = (outcome: string, result: string): Sample[] =>
    groups.flatMap((group) =>
      group.outcome === outcome ? group.nodes.map((node): Sample => [{ node, result }, 1]) : [],
    );
  const silent = unanswered.map(({ name }): Sample => [{ node: name, result: 'no_answer' }, 1]);
  const time = (instant: string | undefined): Sample[] => [[{}, instant ? Date.parse(instant) / 1000 : 0]];
  return [
    gauge(
      'fleet_result',
      "1 for what merge's exit code says.",
      Object.values(RESULTS).map((result) => [{ result }, Number(result === RESULTS[fleetExitCode(fleet)])]),
    ),
    gauge('fleet_nodes', 'Nodes by the result of their own gate. A stale or missing one gave no answer.', [
      [{ result: 'pass' }, summary.pass],
      [{ result: 'fail' }, summary.fail],
      [{ result: 'no_answer' }, summary.undecided + summary.unanswered],
    ]),
    gauge('fleet_odd_nodes', 'Nodes that differ from the usual ones.', [[{}, nodesWhere(({ odd }) => odd)]]),
    gauge('fleet_drifted_nodes', 'Nodes with a setting that is weaker than in their baseline.', [
      [{}, nodesWhere(({ weaker }) => weaker)],
    ]),
    gauge(
      'fleet_failing_nodes',
      'Nodes with a failure of this severity, known ones included.',
      SEVERITIES.map((severity) => [
        { severity },
        nodesWhere((group) => group.troubles.some((one) => one.severity === severity)),
      ]),
    ),
    gauge(
      'fleet_check_nodes',
      'Nodes on which a check fails or is inconclusive.',
      groupBy(troubles, ({ id, verdict }) => `${verdict} ${id}`)
        .slice(0, MOST_CHECKS)
        .map((alike) => [
          { check: alike[0].id, verdict: alike[0].verdict },
          alike.reduce((total, { count }) => total + count, 0),
        ]),
    ),
    gauge(
      'fleet_node',
      `1 for each of the first ${MOST_NODES} nodes that did not pass.`,
      [...named('fail', 'fail'), ...silent, ...named('undecided', 'no_answer')].slice(0, MOST_NODES),
    ),
    gauge('fleet_last_finished_timestamp_seconds', 'When the latest finished run ended, or 0.', time(finished?.latest)),
    gauge(
      'fleet_oldest_finished_timestamp_seconds',
      'When the earliest one that counts ended, or 0.',
      time(finished?.earliest),
    ),
  ].join('');
}
