// Releases that are newer than the machine's own.
import { realpathSync } from 'node:fs';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../scripts/lib/project.mjs';
import { packageFile } from '../../src/base/package.ts';
import { asOrdinaryUser, BUSYBOX_IMAGE, ORDINARY_USER } from '../host/index.ts';
import { LONG } from '../support/long.ts';
import { CLI, sandproof, scratchFolder } from '../support/sandproof.ts';
import { maySkipWithout } from '../support/tools.ts';
import { loadImage, usePodman } from './podman.ts';
import { asFiles, recipe, swapping } from './recipe.ts';

usePodman();

const programOf = (name: string) => realpathSync(findProgram(name));

test.skipIf(maySkipWithout('podman-5'))(
  'Podman 5 with crun 1.27 passes the quick suite, and a host folder fails it',
  async () => {
    const client = [
      programOf('podman-5'),
      '--root=/tmp/podman-5',
      '--runroot=/run/podman-5',
      '--tmpdir=/run/libpod-5',
      `--runtime=${programOf('crun-1.27')}`,
    ];
    await loadImage(client);
    const { command } = recipe('podman').sandbox;
    const flags = command.slice(command.indexOf('run'), -1).filter((word: string) => !word.includes('{limit.'));
    const run = (...more: string[]) =>
      sandproof(['run', '--suite=quick', '--', ...client, ...flags, ...more, BUSYBOX_IMAGE]);
    const hardened = await run();
    expect(hardened.troubles(), hardened.stdout).toEqual([]);
    expect(hardened.ids('pass').length).toBeGreaterThan(20);
    expect(hardened.report.configuration.host.engine).toMatch(/^5\.8\./);
    expect((await run('--volume=/tmp:/host:ro')).ids('fail')).toContain('filesystem.host-read');
  },
);

test.skipIf(maySkipWithout('podman-5'))(
  'Podman 5 without root keeps the host out, and its root is nobody there',
  async () => {
    const { home } = ORDINARY_USER;
    const store = [`--root=${home}/podman-5`, '--storage-driver=vfs', '--storage-opt=vfs.ignore_chown_errors=true'];
    const client = [
      programOf('podman-5'),
      ...store,
      `--network-config-dir=${home}/networks`,
      `--hooks-dir=${home}`,
      // conda-forge's crun finds its library only for whoever installed it.
      '--runtime=runc',
    ];
    const [program, ...words] = [...asOrdinaryUser(), ...client];
    await loadImage([program, ...words]);
    // This ends the process that keeps its user namespace.
    onTestFinished(async () => void (await execa(program, [...words, 'system', 'migrate'], { cwd: home })));
    const only = ['filesystem.host-read', 'identity.user', 'lifecycle.teardown'];
    // Its own profile is in the folder of whoever installed it.
    const flags = ['--rm', '--network=none', `--security-opt=seccomp=${packageFile('fixtures/docker/seccomp.json')}`];
    const run = (...more: string[]) =>
      sandproof(['run', `--only=${only}`, '--', ...client, 'run', ...flags, ...more, BUSYBOX_IMAGE], {
        prefix: asOrdinaryUser(),
      });
    const plain = await run();
    expect([plain.ids('pass'), plain.report.run.leftovers], plain.stdout).toEqual([only, []]);
    expect((await run('--volume=/tmp:/host:ro')).ids('fail')).toEqual(['filesystem.host-read']);
  },
);

test.skipIf(maySkipWithout('docker-29'))('the Docker 29 client passes the quick suite on the recipe', async () => {
  const docker = recipe('docker');
  const command = swapping(docker.sandbox.command, 'docker', programOf('docker-29')).with(1, '60');
  const contract = { ...docker.contract, limits: {} };
  const files = asFiles({ ...docker, contract, sandbox: { ...docker.sandbox, command } });
  const { troubles, ids, report } = await sandproof(['run', '--suite=quick'], { files });
  expect([troubles(), report.run.leftovers]).toEqual([[], []]);
  expect(ids('pass').length).toBeGreaterThan(20);
});

for (const node of ['node-22', 'node-24']) {
  test.skipIf(maySkipWithout(node))(`on ${node}, a first run passes`, async () => {
    const { stdout } = await execa(node, [CLI, 'run', '--reference', '--suite=quick'], { cwd: scratchFolder() });
    expect(stdout).toMatch(/^2\d passed/m);
  });

  const isSkipped = maySkipWithout(node) || !LONG;
  test.skipIf(isSkipped)(`on ${node}, the unit tests pass`, { timeout: 600_000 }, async () => {
    const vitest = [packageFile('node_modules/vitest/vitest.mjs'), 'run', '--config', 'vitest.unit.config.ts'];
    const { stdout } = await execa(node, vitest, { cwd: packageFile() });
    expect(stdout).toMatch(/Tests.*\d+ passed/);
  });
}
