// A module's judge may return anything. Only a well-formed judgement enters a report.

import { isMap } from '../../base/json.ts';
import type { Judgement, Verdict } from '../../report/types.ts';
import { inconclusive } from '../verdicts.ts';
import { validator } from './judgement-validator.ts';
import { named } from './naming.ts';

const MOST_CHARACTERS = 2 ** 20;

/** What each verdict must have, and what it may have beside its notes and measurements. */
const KEYS: Record<Verdict, (keyof Judgement)[][]> = {
  pass: [['basis'], []],
  fail: [['basis', 'findings'], []],
  inconclusive: [['next'], ['transient']],
  skipped: [['reason'], ['next']],
};

const invalid = (key: unknown): Judgement =>
  inconclusive(
    `the judge's result has no valid ${key}`,
    'Return pass(), fail(), inconclusive() or judgeTrial(), without await.',
  );

export function soundJudgement(returned: unknown): Judgement {
  const text = JSON.stringify(isMap(returned) ? returned : {});
  if (text.length > MOST_CHARACTERS) return invalid('size');
  const given: Judgement = JSON.parse(text);
  for (const list of [given.findings, given.measurements])
    for (const one of Array.isArray(list) ? list.filter(isMap) : []) Object.assign(one, named(one));
  const [error] = validator.validate(given as unknown) ? [] : (validator.validate.errors ?? []);
  if (error) return invalid(error.instancePath.split('/')[1] ?? error.params.missingProperty);
  const [required = [], allowed = []] = KEYS[given.verdict];
  const wrong = given.reason === 'deselected' ? 'reason' : ['summary' as const, ...required].find((key) => !given[key]);
  const kept = ['verdict', 'summary', 'notes', 'measurements', ...required, ...allowed];
  return wrong
    ? invalid(wrong)
    : (Object.fromEntries(Object.entries(given).filter(([key]) => kept.includes(key))) as Judgement);
}
