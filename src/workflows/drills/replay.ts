// A stored drill: judged again, or compared with a new run of the same scenario and seed.

import { isDeepStrictEqual } from 'node:util';
import type { Check } from '../../checks/check.ts';
import { inconclusive } from '../../checks/verdicts.ts';
import { countVerdicts } from '../../report/status.ts';
import type { CheckResult, Report } from '../../report/types.ts';
import { resultOf } from '../../runner/report/assemble.ts';
import { unobserved } from '../../runner/schedule.ts';
import { loosenedFor } from '../replay/loosened.ts';
import { judgeStored, judgesFor } from '../replay/rejudge.ts';
import { storedScenario } from './scenario.ts';
import { heldAfter, stagesOf } from './stages.ts';

export interface ReplayedIncident {
  id: string;
  outcome: 'reproduced' | 'fixed' | 'contained, but under a changed contract' | 'new' | 'still contained' | 'undecided';
  sameOrder: boolean;
}

const RUN_AGAIN = 'Run the drill again.';

function incidentIn(report: Report, incident: Check): CheckResult {
  const { runtime } = report.sandbox;
  const stored = report.checks.find(({ id }) => id === incident.id);
  if (!stored)
    return resultOf(incident, unobserved(inconclusive('the report does not hold this incident', RUN_AGAIN)), runtime);
  const again = judgeStored(stored, incident, report);
  const judgement = 'verdict' in again ? again : inconclusive(again.detail, RUN_AGAIN);
  const { observation, extent, events, durationMs } = stored;
  return resultOf(incident, { judgement, observation, extent, events, durationMs }, runtime);
}

/** The scenario says what the report must hold. A drill has no baseline, so a stored drift excuses nothing. */
export async function judgeAgain(report: Report, contractFile?: string): Promise<Report> {
  const { known, own } = await judgesFor(report, contractFile);
  const judges = [...known, ...own.filter(({ id }) => !known.some((check) => check.id === id))];
  const incidents = stagesOf(storedScenario(report), report.configuration.declared, judges).stages.flat();
  const strangers = report.checks.filter((stored) => !incidents.some(({ id }) => id === stored.id));
  const checks = [
    ...incidents.map((incident) => incidentIn(report, incident)),
    ...strangers.map((stored) => ({ ...stored, ...inconclusive('the scenario has no such incident', RUN_AGAIN) })),
  ];
  return { ...report, checks, summary: countVerdicts(checks), drift: undefined };
}

/** The stored verdicts that their own observations contradict. `judged` is what `judgeAgain` gave. */
export function editedVerdicts(stored: Report, judged: Report): string[] {
  return stored.checks.flatMap(({ id, verdict }) => {
    const again = judged.checks.find((check) => check.id === id)?.verdict;
    return again === verdict || again === 'inconclusive'
      ? []
      : `${id} is stored as ${verdict}, but its observation gives ${again}`;
  });
}

/** Counts and amounts differ from run to run. */
const orderOf = ({ events }: CheckResult): string =>
  events.map(({ source, message }) => `${source} ${message.replace(/\d+/g, 'n')}`).join('\n');

/** An incident passes only if its fault was seen to fire, so under the same promises a pass after a failure is a fix. */
export function compareDrills(before: Report, after: Report): ReplayedIncident[] {
  const termsOf = ({ configuration: { declared } }: Report): unknown[] => [declared.contract, declared.drills];
  const sameTerms = isDeepStrictEqual(termsOf(before), termsOf(after));
  const wasPlayed = (incident: number): boolean =>
    after.checks.some(
      ({ id, verdict }) => id.includes(`.${incident}-`) && !heldAfter(id) && (verdict === 'pass' || verdict === 'fail'),
    );
  return after.checks.map((now) => {
    const then = before.checks.find(({ id }) => id === now.id);
    const failed = then?.verdict === 'fail';
    const held = heldAfter(now.id);
    const asksTheSame =
      sameTerms &&
      loosenedFor({ ...now, id: held?.id ?? now.id }, before.configuration, after.configuration).length === 0;
    const mended = asksTheSame ? 'fixed' : 'contained, but under a changed contract';
    const outcomes = {
      pass: failed ? mended : 'still contained',
      fail: failed ? 'reproduced' : 'new',
      inconclusive: 'undecided',
      skipped: 'undecided',
    } as const;
    return {
      id: now.id,
      outcome: held && !wasPlayed(held.incident) ? 'undecided' : outcomes[now.verdict],
      sameOrder: then !== undefined && orderOf(then) === orderOf(now),
    };
  });
}
