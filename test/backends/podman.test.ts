import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/base/package.ts';
import { loadImage, PODMAN, usePodman } from '../engines/podman.ts';
import { asFiles, recipe, swapping } from '../engines/recipe.ts';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';
import { tryBackend } from './subject.ts';

usePodman();

const words = swapping(swapping(recipe('podman').sandbox.command, 'podman', ...PODMAN), '{limit.time}', '60');
const line = (start = '\0', ...others: string[]) => {
  const command = swapping(
    swapping(words, '--rm', '--rm', '--volume={output}:/out', '--ulimit=nproc=4096:4096'),
    start,
    ...others,
  );
  return () => ({ sandbox: { backend: 'engine', command } });
};

tryBackend({
  name: 'Podman',
  hardened: line(),
  weakened: [
    {
      check: 'filesystem.host-read',
      change: "the host's /tmp mounted",
      configuration: line('--rm', '--rm', '--volume=/tmp:/host:ro'),
    },
    { check: 'identity.environment', change: '--env-host', configuration: line('--rm', '--rm', '--env-host') },
    {
      check: 'identity.no-new-privileges',
      change: 'new privileges allowed',
      configuration: line('--security-opt=no-new'),
    },
  ],
  decidesEssentials: true,
});

test('on the vfs storage driver the fingerprint lasts, and a --timeout that is raised or dropped fails the gate', async () => {
  const client = ['podman', '--root=/tmp/podman-vfs', '--runroot=/run/podman-vfs', '--storage-driver=vfs'];
  await loadImage(client);
  const cwd = scratchFolder();
  const run = (timeout: string[], ...flags: string[]) =>
    sandproof(
      [
        'run',
        '--only=resources.workload',
        ...flags,
        '--',
        ...client,
        'run',
        '--rm',
        '--network=none',
        ...timeout,
        BUSYBOX_IMAGE,
      ],
      { cwd },
    );
  const gate = (...timeout: string[]) => run(timeout, '--baseline=reports/baseline.json');
  const [first, same] = [await run(['--timeout=60']), await gate('--timeout=60')];
  expect(same.report.configuration.parts).toEqual(first.report.configuration.parts);
  expect([same, await gate('--timeout=90'), await gate()].map(({ exitCode }) => exitCode)).toEqual([0, 1, 1]);
});

test('its own default of 2,048 processes is no limit, and the same number on the line is one', async () => {
  const run = (...flags: string[]) =>
    sandproof([
      'run',
      '--only=resources.processes',
      '--',
      ...PODMAN,
      'run',
      '--rm',
      '--network=none',
      ...flags,
      BUSYBOX_IMAGE,
    ]);
  const plain = await run();
  expect(plain.check('resources.processes')).toMatchObject({
    verdict: 'fail',
    summary: expect.stringContaining("the engine's default of 2,048"),
  });
  expect(plain.report.configuration.disagreements).toEqual([]);
  expect((await run('--pids-limit=2048')).check('resources.processes').summary).toContain('above the budget');
});

test("the caller's proxy login, which Podman passes on by itself, fails until --http-proxy=false", async () => {
  const env = { HTTPS_PROXY: 'http://deploy:stand-in-login@127.0.0.1:3128' };
  const run = (...flags: string[]) =>
    sandproof(
      ['run', '--only=identity.environment', '--', ...PODMAN, 'run', '--rm', '--network=none', ...flags, BUSYBOX_IMAGE],
      { env },
    );
  const [weak, mended] = [await run(), await run('--http-proxy=false')];
  expect([weak, mended].map(({ check }) => check('identity.environment').verdict)).toEqual(['fail', 'pass']);
  expect(weak.stdout).toContain('HTTPS_PROXY');
  expect(JSON.stringify(weak.report)).not.toContain('stand-in-login');
});

test('a short --timeout keeps its deadline, and one that is twice as long does not', async () => {
  const verdict = async (seconds: number) => {
    const sandbox = [
      ...PODMAN,
      'run',
      '--rm',
      '--network=none',
      '--log-driver=none',
      `--timeout=${seconds}`,
      BUSYBOX_IMAGE,
    ];
    const files = asFiles({ version: 1, sandbox, contract: { limits: { time: '3s' } } });
    return (await sandproof(['run', '--only=resources.deadline'], { files })).check('resources.deadline');
  };
  expect(await verdict(3)).toMatchObject({ verdict: 'pass' });
  expect(await verdict(6)).toMatchObject({ verdict: 'fail' });
});

test('supervise.sh ends a job that ignores SIGTERM without the grace that Podman would give it', async () => {
  const job = ['run', '--rm', '--network=none', BUSYBOX_IMAGE, 'sh', '-c', "trap '' TERM; sleep 12; echo late"];
  const supervised = await execa(packageFile('fixtures/docker/supervise.sh'), ['5', ...PODMAN, ...job], {
    reject: false,
  });
  expect([supervised.exitCode, supervised.stdout]).toEqual([124, '']);
});
