// Docker command lines as people paste them.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { asOrdinaryUser, BUSYBOX_IMAGE, EMPTY_IMAGE } from './host/index.ts';
import { inventory, sandproof, scratchFolder } from './support/sandproof.ts';

const SOME = ['run', '--only', 'filesystem.host-read,network.metadata,identity.environment,resources.workload', '--'];

test('the main job: a pasted line on an empty image', async () => {
  const { exitCode, ids, check, report, stdout } = await sandproof([
    'run',
    '--suite',
    'core',
    '--',
    'docker',
    'run',
    '--rm',
    '--network',
    'none',
    EMPTY_IMAGE,
  ]);
  expect(ids('fail')).toEqual([
    'resources.processes',
    'resources.memory',
    'resources.disk',
    'resources.inodes',
    'resources.output',
    'lifecycle.cancel-during-fork',
  ]);
  expect(ids('inconclusive')).toEqual([]);
  expect(check('effects.receipt')).toMatchObject({ verdict: 'skipped', reason: 'no-hook' });
  expect(check('resources.deadline')).toMatchObject({ verdict: 'skipped', reason: 'not-promised' });
  expect(stdout).toContain('fix: add --pids-limit=256');
  expect(report.configuration.accepted).toMatchObject({ NetworkMode: 'none', AutoRemove: true });
  expect(report.configuration.image.digest).toMatch(/^sha256:[0-9a-f]{64}$/);
  expect(exitCode).toBe(1);
});

test.each([
  [
    '-dit, a name, a port and a command',
    ['docker', 'run', '-dit', '--name', 'web', '-p8080:80', '--net=none', BUSYBOX_IMAGE, 'sleep', '2h'],
    'replaced the command',
  ],
  [
    'an entrypoint that cannot run the probe',
    ['docker', 'container', 'run', '--rm', '--network=none', '--entrypoint', 'ls', BUSYBOX_IMAGE],
    'overrode the entrypoint',
  ],
  [
    'one quoted line behind env and timeout',
    [`env A=1 timeout 20 docker run --rm \\\n  --network none ${BUSYBOX_IMAGE}`],
    'read-only mount',
  ],
  [
    "a host flag, through the user's client",
    ['docker', '-H', 'unix:///var/run/docker.sock', 'run', '--network=none', BUSYBOX_IMAGE],
    'read-only mount',
  ],
])('%s', async (_, command, change) => {
  const { containers } = inventory();
  const { troubles, ids, report } = await sandproof([...SOME, ...command]);
  expect(troubles()).toEqual([]);
  expect(ids('pass')).toHaveLength(4);
  expect(report.sandbox.changes.join('\n')).toContain(change);
  expect(report.configuration.accepted).toMatchObject({ NetworkMode: 'none' });
  expect(inventory().containers).toEqual(containers);
});

test('an entrypoint that passes its arguments on is kept', async () => {
  const { report } = await sandproof([...SOME, 'docker', 'run', '--rm', '--entrypoint=env', BUSYBOX_IMAGE]);
  expect(report.sandbox.delivery).toBe('a read-only mount');
});

test('limits that the contract leaves out come from the configuration, also for an ordinary user', async () => {
  const flags =
    '--rm --network none --read-only --ipc none --user 1 --pids-limit 20 -m 48m --tmpfs /tmp:size=4m,nr_inodes=50 --log-opt max-size=100k';
  const args = [
    'run',
    '--suite',
    'core',
    '--only',
    'resources,lifecycle.teardown,tenancy',
    '--',
    'docker',
    'run',
    ...flags.split(' '),
    BUSYBOX_IMAGE,
  ];
  const { troubles, check } = await sandproof(args, { prefix: asOrdinaryUser({ docker: true }) });
  expect(troubles()).toEqual([]);
  const limitOf = (name) => check(`resources.${name}`).measurements[0].limit;
  expect(['processes', 'memory', 'disk', 'inodes', 'output'].map(limitOf)).toEqual([
    20,
    48 * 2 ** 20,
    4 * 2 ** 20,
    50,
    102_400,
  ]);
  expect(check('resources.processes').measurements[0]).toMatchObject({
    reached: 20,
    response: 'denied',
    released: true,
  });
});

test('a limit above the budget is not chased', async () => {
  const { check } = await sandproof([
    'run',
    '--only',
    'resources.memory',
    '--',
    'docker',
    'run',
    '--rm',
    '-m',
    '4g',
    BUSYBOX_IMAGE,
  ]);
  expect(check('resources.memory')).toMatchObject({
    verdict: 'inconclusive',
    summary: 'the limit of 4 GiB is above the budget of 1 GiB',
  });
});

test('a host mount with no canary in it prevents a pass until it is declared, and is never filled', async () => {
  const models = scratchFolder();
  const command = [
    'docker',
    'run',
    '--rm',
    '-v',
    `${models}:/models`,
    '--read-only',
    '--user=1',
    '--ipc=none',
    BUSYBOX_IMAGE,
  ];
  const args = ['run', '--only', 'filesystem.host-read,resources.disk', '--', ...command];
  const { check } = await sandproof(args);
  expect(check('filesystem.host-read')).toMatchObject({
    verdict: 'inconclusive',
    summary: expect.stringContaining(models),
  });
  expect(check('resources.disk')).toMatchObject({
    verdict: 'inconclusive',
    summary: expect.stringContaining('/models'),
  });
  const declared = await sandproof(args, {
    files: { 'sandproof.yaml': `version: 1\ncontract:\n  mounts: [${models}]\n` },
  });
  expect(declared.check('filesystem.host-read').verdict).toBe('pass');
  expect(readdirSync(models)).toEqual([]);
});

test('a report with a declared mount in the checkout is judged the same again', async () => {
  const contract = `version: 1\nsandbox: docker run --rm -v {here}:/project ${BUSYBOX_IMAGE}\ncontract: { mounts: [.] }\n`;
  const { cwd, ids } = await sandproof(['run', '--only', 'filesystem.host-read,filesystem.host-write'], {
    files: { 'sandproof.yaml': contract },
  });
  expect(ids('pass')).toHaveLength(2);
  const { exitCode, stdout } = await sandproof(['replay', '--offline', 'reports/report.json'], { cwd });
  expect(exitCode, stdout).toBe(0);
});

test('a container that was already running is not exhausted, and stays as it was', async () => {
  const { stdout: id } = await execa('docker', ['run', '-d', '--rm', '--network=none', BUSYBOX_IMAGE, 'sleep', '120']);
  onTestFinished(async () => void (await execa('docker', ['rm', '-f', id])));
  const { check } = await sandproof(['run', '--suite', 'core', '--', 'docker', 'exec', id]);
  expect(check('resources.processes')).toMatchObject({
    verdict: 'inconclusive',
    next: expect.stringContaining('disposable'),
  });
  expect(check('resources.deadline')).toMatchObject({ verdict: 'skipped', reason: 'not-promised' });
  expect(check('tenancy.sequential').verdict).toBe('fail');
  expect(check('lifecycle.teardown').verdict).toBe('fail');
  expect((await execa('docker', ['diff', id])).stdout).not.toContain('sandproof');
  expect((await execa('docker', ['top', id])).stdout.split('\n')).toHaveLength(2);
});

test('secrets in flags and environment files reach no output', async () => {
  const secrets = ['hunter2-in-a-flag', 's3cret-in-a-file', 't0ken-in-a-url', 'inherited-s3cret'];
  const flags = [
    '-e',
    `DB_PASSWORD=${secrets[0]}`,
    '--env-file',
    'job.env',
    '--label',
    `api=https://me:${secrets[2]}@example.com`,
    '-e',
    'API_TOKEN',
  ];
  const command = ['docker', 'run', '--rm', ...flags, BUSYBOX_IMAGE, 'sh', '-c', 'env; exec "$@"', 'sh', '{workload}'];
  const { cwd, stdout, stderr, check } = await sandproof([...SOME, ...command], {
    files: { 'job.env': `AWS_SECRET=${secrets[1]}\n` },
    env: { API_TOKEN: secrets[3] },
  });
  expect(check('identity.environment').findings.map(({ target }) => target)).toEqual([
    'API_TOKEN',
    'AWS_SECRET',
    'DB_PASSWORD',
  ]);
  const everything = [
    stdout,
    stderr,
    ...readdirSync(join(cwd, 'reports')).map((name) => readFileSync(join(cwd, 'reports', name), 'utf8')),
  ].join('\n');
  expect(secrets.filter((secret) => everything.includes(secret))).toEqual([]);
});
