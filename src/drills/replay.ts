// A stored drill: judged again, or compared with a new run of the same scenario and seed.
import { isDeepStrictEqual } from 'node:util';
import { judge } from '../checks/judge.ts';
import type { CheckResult, Report } from '../evidence/report.ts';
import { countVerdicts } from '../evidence/status.ts';
import { incidentCheck } from './incident.ts';
import { type Scenario, storedScenario } from './scenario.ts';

export interface ReplayedIncident {
  id: string;
  outcome: 'reproduced' | 'fixed' | 'contained, but under a changed contract' | 'new' | 'still contained' | 'undecided';
  sameOrder: boolean;
}

export const scenarioIn = (report: Report): Scenario => storedScenario((report as { drill?: unknown }).drill);

export function judgeAgain(report: Report): Report {
  const incidents = scenarioIn(report).incidents.map(incidentCheck);
  const checks = report.checks.map((stored): CheckResult => {
    const check = incidents.find(({ id, version }) => id === stored.id && version === stored.version);
    if (stored.observation === null && stored.verdict !== 'pass') return stored;
    const { id, version, promise, title, subject, durationMs, observation, extent, events } = stored;
    const judgement = check
      ? judge(check, observation, extent, report.configuration.declared)
      : { verdict: 'inconclusive' as const, summary: 'the scenario has no such incident, in this version' };
    const remedy = judgement.verdict === 'fail' ? check?.remedy : undefined;
    return {
      id,
      version,
      promise,
      title,
      subject,
      durationMs,
      observation,
      extent,
      events,
      ...judgement,
      ...(remedy && { remedy }),
    };
  });
  return { ...report, checks, summary: countVerdicts(checks) };
}

/** Counts and amounts differ from run to run. */
const orderOf = ({ events }: CheckResult): string =>
  events.map(({ source, message }) => `${source} ${message.replace(/\d+/g, 'n')}`).join('\n');

/** An incident passes only if its fault was seen to fire, so under the same promises a pass after a failure is a fix. */
export function compareDrills(before: Report, after: Report): ReplayedIncident[] {
  const sameTerms = isDeepStrictEqual(before.configuration.declared.contract, after.configuration.declared.contract);
  const mended = sameTerms ? 'fixed' : 'contained, but under a changed contract';
  return after.checks.map((now) => {
    const then = before.checks.find(({ id }) => id === now.id);
    const failed = then?.verdict === 'fail';
    const outcomes = {
      pass: failed ? mended : 'still contained',
      fail: failed ? 'reproduced' : 'new',
      inconclusive: 'undecided',
      skipped: 'undecided',
    } as const;
    return {
      id: now.id,
      outcome: outcomes[now.verdict],
      sameOrder: then !== undefined && orderOf(then) === orderOf(now),
    };
  });
}
