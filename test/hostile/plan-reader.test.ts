import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/base/package.ts';
import { LONGEST_LINE } from '../../src/probe/transcript.ts';
import { scratchFolder } from '../support/sandproof.ts';
import { effort } from './support.ts';

const SOURCES = ['fuzz/plan', 'src/plan', 'src/reply', 'src/address', 'src/clock'];
const FLAGS = '-std=c11 -D_GNU_SOURCE -Wall -Werror -fsanitize=address,undefined -fno-sanitize-recover=all'.split(' ');

test("the probe's plan reader stays within its memory, and writes only whole replies", async () => {
  const program = join(scratchFolder(), 'plan');
  await execa('gcc', [...FLAGS, '-o', program, ...SOURCES.map((name) => packageFile('probes', `${name}.c`))]);
  const { seed, numRuns } = effort(2000);
  // Older sanitizers cannot start under the address randomisation of newer kernels. The leak check needs ptrace.
  const fuzzer = execa('setarch', ['-R', program, String(seed), String(numRuns)], {
    env: { ASAN_OPTIONS: 'detect_leaks=0' },
    reject: false,
    // The long run prints more than execa keeps.
    buffer: { stdout: false },
  });
  const shape = /^@sp:0123456789ab:\d+:\d+:[rex]:[\w./+%=,-]*:[\da-f]{16};$/;
  const broken = [];
  let unreached = [':x:', ':r:data=', 'error=EBADMSG', 'error=EINVAL', 'address=', 'first=9223372036854775807'];
  for await (const line of fuzzer) {
    if (!shape.test(line) || line.length >= LONGEST_LINE) broken.push(line);
    unreached = unreached.filter((text) => !line.includes(text));
  }
  const { stderr, exitCode } = await fuzzer;
  expect([exitCode, stderr.replace(/This is sandproof's probe.*\n?/g, '')]).toEqual([0, '']);
  expect(broken).toEqual([]);
  expect(unreached).toEqual([]);
});
