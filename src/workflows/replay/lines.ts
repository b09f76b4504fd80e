// A replay in words. The lines are not yet escaped.

import { FINGERPRINT_PARTS } from '../../report/names.ts';
import { countVerdicts } from '../../report/status.ts';
import type { Report } from '../../report/types.ts';
import { REPLAY_OUTCOMES, type Replayed, selectedIn } from './compare.ts';
import type { Rejudged } from './rejudge.ts';

const row = (label: string, id: string, detail: string): string => `${label.padEnd(15)} ${id.padEnd(31)} ${detail}`;

function tally<Name extends string>(names: readonly Name[], found: Name[]): string {
  return names.map((name) => `${found.filter((one) => one === name).length} ${name}`).join(', ');
}

export function replayLines(stored: Report, replayed: Report, checks: Replayed[]): string[] {
  const changed = FINGERPRINT_PARTS.filter(
    (part) => stored.configuration.parts[part] !== replayed.configuration.parts[part],
  );
  const notLive = stored.run.live.filter((group) => !replayed.run.live.includes(group));
  const isSteady = ({ outcome, old }: Replayed): boolean => outcome === 'reproduced' && old !== 'fail';
  const sorted = REPLAY_OUTCOMES.flatMap((name) => checks.filter(({ outcome }) => outcome === name));
  return [
    `Replay of ${stored.name}, run ${stored.run.id} of ${stored.run.startedAt}, with seed ${stored.run.seed}`,
    changed.length > 0 ? `Changed since then: ${changed.join(', ')}` : 'The fingerprint is the same.',
    ...(replayed.sandbox.problem ? [`The sandbox did not start: ${replayed.sandbox.problem}`] : []),
    ...(notLive.length > 0 ? [`That run had --live ${notLive.join(',')}, and this one has not.`] : []),
    ...(stored.run.intercept && !replayed.run.intercept ? ['That run had --intercept, and this one has not.'] : []),
    '',
    ...[...sorted.filter(isSteady), ...sorted.filter((check) => !isSteady(check))].map((check) =>
      row(check.outcome, check.id, `${check.old} -> ${check.new ?? 'absent'}: ${check.detail}`),
    ),
    '',
    `${tally(
      REPLAY_OUTCOMES,
      checks.map(({ outcome }) => outcome),
    )}. Failing now: ${replayed.summary.fail}.`,
    ...replayed.run.leftovers.map((item) => `Could not remove ${item}; run "sandproof clean".`),
  ];
}

export function offlineLines(stored: Report, checks: Rejudged[], faults: string[]): string[] {
  const selected = new Set(selectedIn(stored).map(({ id }) => id));
  const shown = checks.filter(({ id, state }) => state !== 'agrees' || selected.has(id));
  const counts = Object.entries(countVerdicts(stored.checks)).map(([verdict, count]) => `${count} ${verdict}`);
  return [
    `${stored.name}, run ${stored.run.id} of ${stored.run.startedAt}, judged again from its observations`,
    '',
    ...shown.map(({ state, id, detail }) => row(state, id, detail)),
    ...faults.map((fault) => row('disagrees', 'the report', fault)),
    '',
    `${tally(
      ['agrees', 'disagrees', 'unjudged', 'missing'],
      shown.map(({ state }) => state),
    )}. Stored: ${counts.join(', ')}.`,
  ];
}
