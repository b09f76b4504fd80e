import { expect, test } from 'vitest';
import { formatAmount, parseBytes, parseCores, parseCount, parseDuration } from './units.ts';

test.each([
  [parseBytes, ['128m', '128Mi', '128 MiB', '128MB', '128\u00a0M', '0.125g', '131,072 KiB', 134217728], 134217728],
  [parseDuration, [90, '90', '90 s', '1m30s', '1 min 30 sec', '1.5m', '90,000ms', '9e1'], 90_000],
  [parseCount, [1000, '1000', '1,000', '1_000', '1 000', '1e3', '1000.0'], 1000],
  [parseCores, [0.5, '.5', '0.500', '500m', '0.5 cores'], 0.5],
])('%o reads %j alike', (parse, forms, expected) => {
  expect(forms.map((form) => parse(form))).toEqual(forms.map(() => expected));
});

test.each([
  [parseBytes, '1,5 GiB', 'ambiguous'],
  [parseBytes, '128 Mbit', 'not a size'],
  [parseBytes, 1.5, 'not a whole number'],
  [parseBytes, '99999999 TiB', 'too large'],
  [parseDuration, '1:30', 'not a time'],
  [parseDuration, '1m30', 'not a time'],
  [parseDuration, Number.NaN, 'not a time'],
  [parseCount, '1.000', 'ambiguous'],
  [parseCount, '1k', 'ambiguous'],
  [parseCount, -1, 'negative'],
  [parseCount, '', 'not a count'],
  [parseCores, '50%', 'ambiguous'],
  [parseCores, '1,500', 'ambiguous'],
])('%o refuses %j', (parse, value, cause) => {
  expect(() => parse(value)).toThrow(cause);
});

test.each([
  [1200, 'count', '1,200'],
  [16 * 1024 ** 2, 'bytes', '16 MiB'],
  [1536, 'bytes', '1.5 KiB'],
  [0, 'bytes', '0 B'],
  [1024 ** 2, 'bytes/s', '1 MiB/s'],
  [250, 'milliseconds', '250 ms'],
  [2000, 'milliseconds', '2 s'],
  [600_000, 'milliseconds', '10 min'],
  [0.5, 'cores', '0.5 cores'],
  [1, 'cores', '1 core'],
])('%d %s is shown as %s', (amount, unit, expected) => {
  expect(formatAmount(amount, unit)).toBe(expected);
});
