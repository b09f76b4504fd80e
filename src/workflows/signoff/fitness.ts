// What both signing and verifying ask of a report.
import { listed } from '../../checks/verdicts.ts';
import type { Report, Waiver } from '../../report/types.ts';
import { inconsistenciesIn } from '../replay/consistency.ts';
import { waiverRefusals } from './waivers/waiver.ts';

export function refusalsOf(report: Report, waivers: Waiver[], partial: boolean, now: number): string[] {
  const { run, sandbox, checks, configuration } = report;
  if ('drill' in report) return ["this is a drill's report; sign off the report of a run"];
  if (run.interrupted) return ['the run was interrupted'];
  if (!sandbox.started || !configuration.observed) return ['the sandbox did not start'];
  const deselected = checks.filter(({ reason }) => reason === 'deselected').length;
  return [
    ...inconsistenciesIn(report),
    ...(checks.some(({ verdict }) => verdict === 'pass') ? [] : ['nothing passed']),
    ...(deselected > 0 && !partial
      ? [`the run is partial: ${deselected} of ${checks.length} checks were deselected; pass --partial to accept that`]
      : []),
    ...waiverRefusals(report, waivers, now),
  ];
}

export function gateRefusals({ drift }: Report, advice: string): string[] {
  return drift?.reasons.length ? [`the run failed its gate (${listed(drift.reasons, 3)}); ${advice}`] : [];
}
