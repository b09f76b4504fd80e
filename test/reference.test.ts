import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fingerprintOf } from '../src/report/fingerprint.ts';
import { asOrdinaryUser, deadEndCount } from './host/index.ts';
import { LONG } from './support/long.ts';
import { dockerRecipe, inventory, sandproof, scratchFolder } from './support/sandproof.ts';

const CORE = ['run', '--reference', '--suite', 'core'];

test('as root, the reference passes all 21 core checks and leaves evidence', async () => {
  const { exitCode, report, ids, troubles, cwd, stdout, stderr } = await sandproof(CORE);
  expect(troubles()).toEqual([]);
  expect(ids('pass')).toHaveLength(21);
  expect(exitCode).toBe(0);
  expect(report.schemaVersion).toBe(2);
  expect(report.assumptions).toHaveLength(7);
  expect(report.configuration).toMatchObject(fingerprintOf(report.configuration));
  expect(report.configuration.observed).toMatchObject({
    cgroup: { processes: 64, memory: 128 * 2 ** 20, swap: 0, cpu: 0.5 },
  });
  expect(report.configuration.disagreements).toEqual([]);
  expect(readFileSync(join(cwd, 'reports/report.md'), 'utf8')).toContain(report.configuration.fingerprint);
  expect(readFileSync(join(cwd, 'reports/junit.xml'), 'utf8')).toContain('resources.inodes');
  expect(stdout).toContain('21 passed');
  // Away from a terminal, there is no progress to show.
  expect(stderr).toBe('');
  expect(stdout + stderr).not.toContain('\x1b');
});

test('as an ordinary user it runs too, and says what it could not enforce', async () => {
  const { report, troubles, ids, stdout } = await sandproof(CORE, { prefix: asOrdinaryUser() });
  expect(troubles()).toEqual([expect.stringMatching(/^resources\.memory: held/)]);
  expect(ids('pass')).toHaveLength(20);
  expect(stdout).toContain('cannot enforce memory');
  expect(report.configuration.disagreements.map(({ target }) => target)).toContain('limits.memory');
  expect(report.run.leftovers).toEqual([]);
});

test.each([
  ['the reference', CORE, LONG ? 10 : 2],
  ...(LONG ? [['hardened Docker', ['run', '--suite', 'core'], 10]] : []),
])(
  '%s gives the same verdicts and one fingerprint run after run, and leaves nothing',
  { timeout: 300_000 },
  async (_, args, runs) => {
    const cwd = scratchFolder({ 'sandproof.yaml': dockerRecipe() });
    const first = await sandproof(args, { cwd });
    expect(first.troubles()).toEqual([]);
    const [before, packets] = [inventory(cwd), deadEndCount()];
    for (let run = 1; run < runs; run++) {
      const { report, ids, troubles } = await sandproof(args, { cwd });
      expect(troubles()).toEqual([]);
      expect(ids('pass')).toEqual(first.ids('pass'));
      expect(report.configuration).toEqual(first.report.configuration);
    }
    expect(inventory(cwd)).toEqual(before);
    expect(deadEndCount()).toBe(packets);
  },
);
