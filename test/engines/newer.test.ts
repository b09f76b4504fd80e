// Releases that are newer than the machine's own.
import { realpathSync } from 'node:fs';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { findProgram } from '../../scripts/lib/project.mjs';
import { packageFile } from '../../src/base/package.ts';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { CLI, sandproof, scratchFolder } from '../support/sandproof.ts';
import { maySkipWithout } from '../support/tools.ts';
import { loadImage, usePodman } from './podman.ts';
import { recipe } from './recipe.ts';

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

test.skipIf(maySkipWithout('node-24'))('on Node 24, a first run passes', async () => {
  const { stdout } = await execa('node-24', [CLI, 'run', '--reference', '--suite=quick'], { cwd: scratchFolder() });
  expect(stdout).toMatch(/^2\d passed/m);
});

test.skipIf(maySkipWithout('node-24'))('on Node 24, the unit tests pass', { timeout: 300_000 }, async () => {
  const vitest = [packageFile('node_modules/vitest/vitest.mjs'), 'run', '--config', 'vitest.unit.config.ts'];
  const { stdout } = await execa('node-24', vitest, { cwd: packageFile() });
  expect(stdout).toMatch(/Tests.*\d+ passed/);
});
