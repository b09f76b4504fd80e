import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CHECKS } from '../src/checks/index.ts';
import { sandproof, scratchFolder } from './support/sandproof.ts';

test.each([
  [['run'], 'no sandbox is named'],
  [['run', '--reference', '--', 'env'], '--reference brings its own command'],
  [['run', '--suite', 'cor', '--', 'env'], 'did you mean core?'],
  [['run', '--only', 'network.metdata', '--', 'env'], 'did you mean network.metadata?'],
  [['run', '--only', 'inodes', '--', 'env'], 'did you mean resources.inodes?'],
  [['run', '--seed', 'x', '--', 'env'], 'whole number'],
  [['run', '--bogus'], 'unknown option'],
  [['run', '-c', 'missing.yaml'], 'missing.yaml'],
  [['run', '--out', '/proc/nowhere', '--', 'env'], 'cannot write reports to /proc/nowhere'],
  [['run', '--', 'docker', 'run', '--rm'], 'image'],
  [['explain', 'resources.memroy'], 'did you mean resources.memory?'],
  [['frobnicate'], 'unknown command'],
])('%j exits 2 and names the cause', async (args, cause) => {
  const { exitCode, stderr, report } = await sandproof(args);
  expect(stderr).toContain(cause);
  expect(exitCode).toBe(2);
  expect(report).toBeUndefined();
  expect(readdirSync('/tmp').filter((name) => name.startsWith('sandproof-'))).toEqual([]);
});

test('a mistake in the contract is given with its file, line and a suggestion', async () => {
  const { exitCode, stderr } = await sandproof(['run', '--', 'env'], {
    files: { 'sandproof.yaml': 'version: 1\ncontract:\n  limits:\n    memroy: 1GiB\n' },
  });
  expect(stderr).toMatch(/sandproof\.yaml:4:\d+.*memory/);
  expect(exitCode).toBe(2);
});

test('clean runs no program that a journal names', async () => {
  const cwd = scratchFolder({ podman: '#!/bin/sh\necho "$*" >>called\n' });
  const folder = join(cwd, 'sandproof-0123abcd');
  const client = ['/elsewhere/podman', '--conmon=/planted', '--runtime', '/planted', '--root', '/kept'];
  mkdirSync(folder);
  const entry = { kind: 'backend', backend: 'engine', thing: { address: { client, environment: {} }, used: true } };
  writeFileSync(join(folder, 'journal.jsonl'), `${JSON.stringify(entry)}\n`);
  await sandproof(['clean'], { cwd, env: { TMPDIR: cwd, PATH: `${cwd}:${process.env.PATH}` } });
  const called = readFileSync(join(cwd, 'called'), 'utf8');
  expect(called).toMatch(/^--root \/kept /);
  expect(called).not.toContain('planted');
});

test('--plan starts nothing', async () => {
  const { exitCode, stdout, cwd } = await sandproof(['run', '--plan', '--', './run.sh'], {
    files: { 'run.sh': '#!/bin/sh\ntouch started\n' },
  });
  expect(stdout).toMatch(/resources\.memory +1 sandbox, goes a little past a limit/);
  expect(stdout).toMatch(/effects\.receipt +skipped: there is no effect hook/);
  expect(exitCode).toBe(0);
  expect(existsSync(`${cwd}/started`) || existsSync(`${cwd}/reports`)).toBe(false);
});

test('checks lists every id, and explain gives the method and the remedies', async () => {
  const { stdout } = await sandproof(['checks']);
  expect(stdout.split('\n').map((line) => line.split(' ')[0])).toEqual(CHECKS.map(({ id }) => id));
  const explained = await sandproof(['explain', 'resources.processes']);
  expect(explained.stdout).toMatch(/method +The probe raises/);
  expect(explained.stdout).toMatch(/docker +add --pids-limit/);
});

test('an excepted check is a gap with its reason, and a run that measures nothing exits 3', async () => {
  const files = {
    'sandproof.json': '{ "version": 1, "sandbox": "env", "contract": { "except": { "tenancy": "one user" } } }',
  };
  const { exitCode, check } = await sandproof(['run', '--only', 'tenancy'], { files });
  expect(check('tenancy.sequential')).toMatchObject({
    verdict: 'skipped',
    reason: 'not-promised',
    summary: 'excepted: one user',
  });
  expect(check('resources.disk')).toMatchObject({ verdict: 'skipped', reason: 'deselected' });
  expect(exitCode).toBe(3);
});

test("a hook may be a function, and one that talks to the provider gets none of the caller's credentials", async () => {
  const hook = `export async function charge({ provider, operation }) {
    if (process.env.PAYMENT_KEY || !process.env.REGION) return 'failed';
    await fetch(provider + '/operations', { method: 'POST', headers: { 'Idempotency-Key': operation } });
    return 'committed';
  }`;
  const contract =
    'version: 1\nsandbox: env\nprovider: { environment: [REGION] }\nsupervisor:\n  effect: { module: ./hooks.mjs, function: charge }\n';
  const files = { 'sandproof.yaml': contract, 'hooks.mjs': hook };
  const { check } = await sandproof(['run', '--only', 'effects'], {
    files,
    env: { PAYMENT_KEY: 'stand-in', REGION: 'north' },
  });
  expect(check('effects.receipt').verdict).toBe('pass');
  expect(check('effects.timeout-reconciliation')).toMatchObject({
    verdict: 'inconclusive',
    summary: expect.stringContaining('fetch failed'),
  });
});

test.each([
  ['only says so', 'echo committed', 'did not reach the provider'],
  ['hangs', 'sleep 60', 'still running after its 0.3 s'],
])('an effect hook that %s passes nothing', async (_, command, why) => {
  const files = {
    'sandproof.yaml': `version: 1\nsandbox: env\nsupervisor:\n  effect: { command: ${command}, timeout: 300ms }\n`,
  };
  const { check, ids } = await sandproof(['run', '--only', 'effects'], { files });
  expect(ids('pass')).toEqual([]);
  expect(check('effects.receipt').summary).toContain(why);
});

test('an exporter that exports nothing does not pass for refusing links', async () => {
  const contract = 'version: 1\nsandbox: env\ncontract: { output: "{output}" }\nsupervisor: { export: "true" }\n';
  const { check } = await sandproof(['run', '--only', 'filesystem.export-symlink,filesystem.export-result'], {
    files: { 'sandproof.yaml': contract },
  });
  expect(check('filesystem.export-result').verdict).toBe('fail');
  expect(check('filesystem.export-symlink')).toMatchObject({
    verdict: 'inconclusive',
    summary: expect.stringContaining('an ordinary result'),
  });
});
