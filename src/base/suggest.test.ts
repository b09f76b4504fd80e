import { expect, test } from 'vitest';
import { closest } from './suggest.ts';

test.each([
  ['memroy', 'memory'],
  ['open_files', 'openFiles'],
  ['CPUS', 'cpu'],
  ['tiem', 'time'],
  ['colour', undefined],
  ['', undefined],
])('%j suggests %s', (word, expected) => {
  expect(closest(word, ['memory', 'openFiles', 'cpu', 'time'])).toBe(expected);
});
