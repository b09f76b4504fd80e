import { expect, test } from 'vitest';
import { settledLog } from './settled-log.ts';

test.each([
  ['is past the limit only once the engine has caught up', [950, 1040], 1040],
  ['rotates, and held more before', [300, 900, 400, 400], 900],
  ['goes away before it stood still', [950, null], null],
  ['never stands still', Array.from({ length: 25 }, (_, at) => at), null],
  ['does not exist', ['none'], 'none'],
])('a log that %s', async (_, readings, expected) => {
  const left = [...readings];
  expect(await settledLog(async () => left.shift(), 1000)).toBe(expected);
  expect(left).toEqual([]);
});
