import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { UsageError } from '../base/errors.ts';
import { joinWords } from '../base/words.ts';
import { splitCommand } from './words.ts';

test.each([
  ['run \\\n  --rm \\\r\n  img', ['run', '--rm', 'img']],
  ['run \\  \n --rm \\ img \\', ['run', '--rm', 'img']],
  ['run "a b" c\\ d é # note', ['run', 'a b', 'c d', 'é']],
  [`sh -c 'a | b > $X' "\\$Y" a#b`, ['sh', '-c', 'a | b > $X', '$Y', 'a#b']],
  [['run --rm img'], ['run', '--rm', 'img']],
  [
    ['sh', '-c', 'a && $B'],
    ['sh', '-c', 'a && $B'],
  ],
])('%j is split', (command, words) => {
  expect(splitCommand(command)).toEqual(words);
});

test('a single word that names a file stays whole', () => {
  const folder = mkdtempSync(join(tmpdir(), 'words-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'my sandbox.sh'), '');
  expect(splitCommand(['./my sandbox.sh'], folder)).toEqual(['./my sandbox.sh']);
});

test.each([
  ['a && b', 'no shell to run "&&"'],
  ['a 2>log', 'no shell to run ">"'],
  ['a $IMAGE', 'no shell to expand "$IMAGE"'],
  ['a $(id -u)', 'no shell'],
  ['a -v "$PWD":/w', '{here}'],
  ['a -v $(pwd):/w', '{here}'],
  ['a -v ~/x:/w', '{here}'],
  ['A=1 b', 'env A='],
  ['a "b', 'never closed'],
  ['a\u00a0b', 'non-breaking'],
  [['a', '--network\u00a0none'], 'non-breaking'],
  [['a', '\u2013rm'], 'typographic dash'],
  ['a \u201cb c\u201d', 'typographic quote'],
  [' ', 'empty'],
])('%j is refused', (command, cause) => {
  expect(() => splitCommand(command)).toThrow(cause);
});

test('words are quoted only where they need it', () => {
  expect(joinWords(['run', '{input}:/in', 'café', 'a b', '', '{a,b}'])).toBe("run {input}:/in café 'a b' '' '{a,b}'");
});

test('joined words split into the same words', () => {
  const property = fc.property(fc.array(fc.string()), (words) => {
    expect(splitCommand(joinWords(['run', ...words]))).toEqual(['run', ...words]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('no line causes anything but a UsageError', () => {
  const property = fc.property(fc.string({ unit: fc.constantFrom(...'a \\\'"$#\n') }), (line) => {
    try {
      splitCommand(line);
    } catch (error) {
      expect(error).toBeInstanceOf(UsageError);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});
