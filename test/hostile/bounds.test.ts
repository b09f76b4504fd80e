// Past its bounds, each kind of file is refused under a cap on memory and on processor time.
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandproof, scratchFolder } from '../support/sandproof.ts';

const CAPPED = { prefix: ['prlimit', '--cpu=5', '--core=0'], env: { NODE_OPTIONS: '--max-old-space-size=128' } };

const ALIASES = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`).join('\n');
const FILES = { 'aliases.yaml': `a0: &a0 x\n${ALIASES}`, 'deep.json': '['.repeat(500_000), 'large.json': '{' };

test.each([
  ['run -c aliases.yaml', 'more than 20,000 values'],
  ['run -c deep.json', 'levels deep'],
  ['run -c large.json', 'larger than 1 MiB'],
  ['drill aliases.yaml --reference', 'more than 20,000 values'],
  ['render deep.json', 'nested more than 100 levels'],
  ['render large.json', '32 MiB'],
  ['run --baseline large.json -- env', '32 MiB'],
])('%s is refused: %s', async (line, cause) => {
  const cwd = scratchFolder(FILES);
  // One hole, which takes no room.
  truncateSync(join(cwd, 'large.json'), 2 ** 30);
  const { exitCode, stderr } = await sandproof(line.split(' '), { ...CAPPED, cwd });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(cause)]);
});
