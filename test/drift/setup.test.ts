// init and doctor.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { asOrdinaryUser, BUSYBOX_IMAGE } from '../host/index.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';
import { BWRAP, changed, DOCKER } from './sandboxes.ts';

const written = (cwd) => readFileSync(join(cwd, 'sandproof.yaml'), 'utf8');

test('init writes the limits that the sandbox has, with a budget that reaches them', async () => {
  const { cwd, exitCode, stdout } = await sandproof(['init', '--', `timeout 45 ${changed(DOCKER, '=64', '=2000')}`]);
  expect(exitCode).toBe(0);
  expect(stdout).not.toContain('Looks unsafe');
  const { contract, budget } = parse(written(cwd));
  expect(contract).toEqual({
    input: '/in',
    network: 'none',
    limits: {
      processes: 2000,
      memory: '128MiB',
      cpu: 0.5,
      openFiles: 256,
      output: '1MiB',
      time: '45s',
      disk: '16MiB',
      inodes: 1000,
    },
  });
  expect(budget).toMatchObject({ processes: 2000, time: '45s' });
  expect((await sandproof(['run', '--only=filesystem.input-read'], { cwd })).exitCode).toBe(0);
});

test('init points out what looks unsafe, allows none of it, and writes no secret', async () => {
  const flags = [
    '-v',
    '/usr/share:/s\nbudget #x:ro',
    '-e',
    'API_TOKEN=hunter2',
    '-e',
    'DB=db://me:pa55word@db',
    '-e',
    'MODE=fast',
  ];
  const { cwd, stdout } = await sandproof(['init', '--', 'docker', 'run', '--rm', ...flags, BUSYBOX_IMAGE]);
  const text = written(cwd);
  for (const concern of [
    '/usr/share',
    'is root',
    'capabilities: CHOWN',
    'secrets: API_TOKEN',
    'has a network',
    'No limit was seen on processes',
  ]) {
    expect(stdout).toContain(concern);
    expect(text.slice(0, text.indexOf('version: 1'))).toContain(concern);
  }
  expect(text + stdout).not.toMatch(/hunter2|pa55word/);
  expect(parse(text).sandbox.command).toEqual(expect.arrayContaining(['MODE=fast', flags[1]]));
  expect(Object.keys(parse(text).contract)).toEqual(['network', 'limits']);
  expect((await sandproof(['run', '--only=identity.user'], { cwd })).ids('fail')).toEqual(['identity.user']);
});

test('init replaces a contract only with --force', async () => {
  const cwd = scratchFolder({ 'sandproof.yaml': 'mine' });
  expect(await sandproof(['init', '--', BWRAP], { cwd })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('--force'),
  });
  expect(written(cwd)).toBe('mine');
  expect((await sandproof(['init', '--force', '--', BWRAP], { cwd })).exitCode).toBe(0);
  expect(parse(written(cwd)).contract.limits).toMatchObject({ disk: '1MiB', time: '60s' });
});

test.each([
  [[], 2],
  [['false'], 3],
])('init -- %j writes nothing', async (command, code) => {
  const { cwd, exitCode } = await sandproof(['init', '--', ...command]);
  expect([exitCode, readdirSync(cwd)]).toEqual([code, []]);
});

test('doctor tells a user outside the docker group how to get in, and writes nothing', async () => {
  const { cwd, exitCode, stdout } = await sandproof(['doctor', '--json'], { prefix: asOrdinaryUser() });
  const found = Object.fromEntries(JSON.parse(stdout).map((one) => [one.name, one]));
  expect(found.Docker).toMatchObject({ ok: false, fix: expect.stringContaining('docker group') });
  expect(found).toMatchObject({
    'user namespaces': { ok: true },
    'private network': { ok: true },
    bubblewrap: { ok: true },
  });
  expect([exitCode, readdirSync(cwd)]).toEqual([0, []]);
});

test('doctor names what is not installed', async () => {
  const { stdout } = await sandproof(['doctor'], { env: { PATH: scratchFolder() } });
  expect(stdout).toContain('bwrap is not on the PATH');
  expect(stdout).toContain('docker is not on the PATH');
});
