// The gate from the command line.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/base/package.ts';
import { asOrdinaryUser } from '../host/index.ts';
import { dockerRecipe, sandproof, scratchFolder } from '../support/sandproof.ts';
import { withoutUserNamespaces } from './hosted-runner.ts';
import { BWRAP, changed } from './sandboxes.ts';

const SAMPLE = packageFile('test/samples/baseline-1.json');

test('as on a hosted runner, the hardened recipe passes, a weakened one fails, and doctor says why', async () => {
  const cwd = scratchFolder({ 'sandproof.yaml': dockerRecipe() });
  const options = { cwd, prefix: [...withoutUserNamespaces(), ...asOrdinaryUser({ docker: true })] };
  const doctor = await sandproof(['doctor'], options);
  expect(doctor.stdout).toMatch(/^limited +user namespaces +refused: a seccomp filter/m);
  expect(doctor.stdout).toMatch(/^limited +private network +cannot create a user namespace/m);
  expect(doctor.stdout).toMatch(/^limited +bubblewrap/m);
  expect(doctor.stdout).toMatch(/^ok +Docker/m);

  const recorded = await sandproof(['run', '--suite', 'quick'], options);
  expect(recorded.troubles()).toEqual([]);
  const gate = ['run', '--suite', 'quick', '--baseline', 'reports/baseline.json'];
  const same = await sandproof(gate, options);
  expect(same.stdout).toContain('The gate passes: no drift');
  expect(same.exitCode).toBe(0);

  writeFileSync(join(cwd, 'sandproof.yaml'), changed(dockerRecipe(), '--user=65534:65534', '--user=0:65534'));
  const weakened = await sandproof(gate, options);
  expect(weakened.stdout).toMatch(
    /identity\.user: pass -> fail\n(.*\n){1,2} +because: accepted\.User: 65534:65534 -> 0:/,
  );
  expect(weakened.exitCode).toBe(1);
});

test('a failed gate keeps its baseline, and diff agrees with it', async () => {
  const cwd = scratchFolder();
  const read = (name) => readFileSync(join(cwd, 'reports', name), 'utf8');
  const gate = (command, ...flags) =>
    sandproof(['run', '--only=identity.user,identity.capabilities', ...flags, '--', command], { cwd });
  const held = '--baseline=reports/baseline.json';
  expect((await gate(BWRAP)).exitCode).toBe(1);
  const recorded = read('baseline.json');
  expect(await gate(BWRAP, held)).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('1 known problem') });

  expect((await gate(changed(BWRAP, '--unshare-ipc ', ''), held)).exitCode).toBe(1);
  expect(read('baseline.json')).toBe(recorded);
  expect(read('report.md')).toContain('| weaker | accepted.command.--unshare-ipc |');
  const diff = (...files) => sandproof(['diff', ...files.map((name) => `reports/${name}`)], { cwd });
  expect((await diff('baseline.json', 'report.json')).exitCode).toBe(1);
  expect(await diff('report.json', 'baseline.json')).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('stronger'),
  });

  expect(await gate('false', held)).toMatchObject({
    report: { drift: { reasons: expect.arrayContaining(['the sandbox did not start']) } },
  });
  expect(await diff('baseline.new.json', 'baseline.json')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('cannot be a baseline'),
  });
});

const sample = () => readFileSync(SAMPLE, 'utf8');

test.each([
  ['as it was written', () => sample()],
  ['with a BOM and CRLF', () => `\ufeff${sample().replaceAll('\n', '\r\n')}`],
  ['as UTF-16', () => Buffer.from(`\ufeff${sample()}`, 'utf16le')],
  ['on one line', () => JSON.stringify(JSON.parse(sample()))],
])('the frozen sample opens %s', async (_, content) => {
  const { exitCode, stdout } = await sandproof(['diff', 'old.json', SAMPLE], { files: { 'old.json': content() } });
  expect(stdout).toContain('no drift');
  expect(exitCode).toBe(0);
});

test.each([
  [['--baseline=gone.json'], '', /gone\.json/],
  [['--baseline=old.json'], '[]', /neither a baseline nor a report/],
  [['--baseline=old.json'], '{"kind":"sandproof-baseline","schemaVersion":3}', /version 3, from a newer sandproof/],
  [['--baseline=old.json'], '{"kind":"sandproof-baseline","schemaVersion":1}', /not a valid baseline: .*name/],
  [['--baseline=old.json', '--fail-on=colour'], '', /takes kernel and image/],
  [['--fail-on=kernel'], '', /needs a --baseline/],
])('run %j is refused before anything starts', async (flags, content, message) => {
  const { exitCode, stderr, report } = await sandproof(['run', ...flags, '--', BWRAP], {
    files: { 'old.json': content },
  });
  expect(stderr).toMatch(message);
  expect([exitCode, report]).toEqual([2, undefined]);
});
