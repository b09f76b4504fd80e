// A scenario as checks. What must hold after an incident is a stage of its own, since the fault may have changed the sandbox.
import type { Check } from '../../checks/check.ts';
import type { Contract } from '../../contract/types.ts';
import { incidentCheck } from './incident.ts';
import type { Scenario, ScenarioReader } from './scenario.ts';
import { menuOf } from './workloads.ts';

const AFTER = /-after-(\d+)$/;

/** For a check that had to hold after an incident: its own id, and the incident's number. */
export function heldAfter(id: string): { id: string; incident: number } | null {
  const [, incident] = AFTER.exec(id) ?? [];
  return incident ? { id: id.replace(AFTER, ''), incident: Number(incident) } : null;
}

export function stagesOf(
  read: ScenarioReader,
  contract: Contract,
  checks: readonly Check[],
): { scenario: Scenario; stages: Check[][] } {
  const menu = menuOf(contract);
  const scenario = read({ menu, ids: [...new Set([...checks, ...contract.checks].map(({ id }) => id))] });
  const stages: Check[][] = [[]];
  scenario.incidents.forEach((incident, index) => {
    stages.at(-1)?.push(incidentCheck(incident, index, menu));
    const held = checks.filter(({ id }) => incident.holds.includes(id));
    if (held.length > 0)
      stages.push(
        held.map((check) => ({ ...check, id: `${check.id}-after-${index + 1}` })),
        [],
      );
  });
  return { scenario, stages: stages.filter((stage) => stage.length > 0) };
}
