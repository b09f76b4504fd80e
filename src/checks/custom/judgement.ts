// A module's judge may return anything. Only a well-formed judgement enters a report.
import { isMap } from '../../contract/section.ts';
import type { Judgement } from '../../evidence/report.ts';
import { inconclusive } from '../verdicts.ts';

type Test = (value: unknown) => boolean;

const text: Test = (value) => typeof value === 'string' && value !== '' && value.length <= 2000;
const oneOf =
  (...values: unknown[]): Test =>
  (value) =>
    values.includes(value);
const optional =
  (test: Test): Test =>
  (value) =>
    value === undefined || test(value);
const listOf =
  (test: Test): Test =>
  (value) =>
    Array.isArray(value) && value.length <= 1000 && value.every(test);
const shaped =
  (shape: Record<string, Test>): Test =>
  (value) =>
    isMap(value) && Object.entries(shape).every(([key, test]) => test(value[key]));

const basis = oneOf('host', 'probe', 'structure');
const measurement = shaped({
  target: text,
  unit: oneOf('count', 'bytes', 'milliseconds', 'cores', 'bytes/s'),
  limit: (value) => value === null || Number.isFinite(value),
  reached: Number.isFinite,
  response: oneOf('denied', 'throttled', 'terminated', 'none'),
  released: oneOf(true, false, null),
});

const COMMON = { summary: text, notes: optional(listOf(text)), measurements: optional(listOf(measurement)) };
const SHAPES = new Map<unknown, Record<string, Test>>([
  ['pass', { ...COMMON, basis }],
  ['fail', { ...COMMON, basis, findings: listOf(shaped({ target: text, message: text })) }],
  ['inconclusive', { ...COMMON, next: text }],
  ['skipped', { ...COMMON, reason: oneOf('not-promised', 'no-hook', 'unsupported'), next: optional(text) }],
]);

export function soundJudgement(returned: unknown): Judgement {
  const given = isMap(returned) ? returned : {};
  const shape = SHAPES.get(given.verdict);
  const wrong = shape ? Object.entries(shape).find(([key, test]) => !test(given[key]))?.[0] : 'verdict';
  if (wrong)
    return inconclusive(
      `the judge's result has no valid ${wrong}`,
      'Return pass(), fail(), inconclusive() or judgeTrial(), without await.',
    );
  const kept = ['verdict', ...Object.keys(shape ?? {})].map((key) => [key, given[key]]);
  return JSON.parse(JSON.stringify(Object.fromEntries(kept))) as Judgement;
}
