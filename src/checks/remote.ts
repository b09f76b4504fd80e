// What only the sandbox's own host could show. It is inconclusive, unless the contract says that no run will ever be there.
import { at, type Json, listOf, recordOf } from '../base/json.ts';
import type { Contract } from '../contract/types.ts';
import type { CheckResult, Gap, Judgement } from '../report/types.ts';
import { inconclusive, listed, skipped, withNotes } from './verdicts.ts';
import type { Context } from './views.ts';

const ONLY_THERE = "only the sandbox's own host could show this";
const ASK = 'Only its own host could show that, so ask whoever runs it for a report.';
const LEFT_OUT = 'left out, since the sandbox is remote: ';

export const GO_THERE =
  'Run sandproof on the machine that the sandbox runs on, outside any container. If you never can, set sandbox.remote: true.';

export const unseen = (what: string, { sandbox }: Contract): Judgement =>
  sandbox.remote ? skipped('unsupported', ONLY_THERE, ASK) : inconclusive(what, GO_THERE);

/** Marks a gap that a run on the sandbox's host would close. The check may still pass without a mere `part`. */
export const ofHost = ({ inventory }: Pick<Context, 'inventory'>, gap: Gap, extent: Gap['ofHost'] = 'whole'): Gap =>
  inventory.abilities.sameHost ? gap : { ...gap, next: GO_THERE, ofHost: extent };

/** A failure stands, and so does a doubt that has another cause. */
export function judgeRemote(observation: Json, judge: (observation: Json) => Judgement): Judgement {
  const gaps = listOf(at(observation, 'gaps')) as unknown as Gap[];
  const [hosts, others] = [gaps.filter((gap) => gap.ofHost), gaps.filter((gap) => !gap.ofHost)];
  if (hosts.length === 0) return judge(observation);
  const rest = judge({ ...recordOf(observation), gaps: others as unknown as Json });
  const triedNothing =
    others.length === 0 && listOf(at(observation, 'attempts')).length === 0 && at(observation, 'attempts') !== null;
  if (rest.verdict !== 'pass' && (rest.verdict !== 'inconclusive' || !triedNothing)) return rest;
  const notes = hosts.map(({ what }) => LEFT_OUT + what);
  if (rest.verdict !== 'pass') return withNotes(skipped('unsupported', ONLY_THERE, ASK), notes);
  return hosts.every((gap) => gap.ofHost === 'part')
    ? withNotes(rest, notes)
    : withNotes(skipped('unsupported', ONLY_THERE, ASK), [`as far as it could be tried, ${rest.summary}`, ...notes]);
}

/** The one line that names them all. */
export function remoteNotice(checks: CheckResult[]): string[] {
  const whole = checks.filter(({ summary }) => summary === ONLY_THERE).map(({ id }) => id);
  const partly = checks.filter(
    ({ verdict, notes }) => verdict === 'pass' && notes?.some((note) => note.startsWith(LEFT_OUT)),
  );
  const names = [...whole, ...partly.map(({ id }) => `a part of ${id}`)];
  return names.length > 0
    ? [`the sandbox is remote, so what only its host could show was skipped: ${listed(names, names.length)}`]
    : [];
}
