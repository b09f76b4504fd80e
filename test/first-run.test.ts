// What a new user without root meets first.
import { cpSync, mkdirSync, readdirSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packageFile } from '../src/base/package.ts';
import { asOrdinaryUser, BUSYBOX_IMAGE } from './host/index.ts';
import { CLI, sandproof, scratchFolder } from './support/sandproof.ts';

const REFUSING = '#!/bin/sh\nexit 1\n';

/** A clone with nothing installed. Its PATH holds only `programs`, so nothing can be. */
function clone(programs: Record<string, string> = {}) {
  const [cwd, bin] = [scratchFolder(), scratchFolder(programs)];
  for (const name of ['scripts', 'package-lock.json']) cpSync(packageFile(name), join(cwd, name), { recursive: true });
  const script = (name: string, ...args: string[]) => {
    const [program, ...words] = [...asOrdinaryUser(), `PATH=${bin}`, process.execPath, `scripts/${name}.mjs`, ...args];
    return execa(program, words, { cwd, reject: false });
  };
  return { cwd, script };
}

test.each([
  ['there is no sudo', {}],
  ['sudo refused', { sudo: REFUSING }],
])('npm test says at once that it needs root, when %s', async (cause, programs) => {
  const { cwd, script } = clone({ npm: '#!/bin/sh\n: >installed\n', ...programs });
  const { exitCode, stderr } = await script('test');
  expect(stderr).toMatch(new RegExp(`^The tests need root.*${cause}.*Nothing was set up`, 's'));
  expect([exitCode, readdirSync(cwd).sort()]).toEqual([1, ['package-lock.json', 'scripts']]);
});

test('npm start says what it will set up, and stops at the step that fails', async () => {
  const { exitCode, stdout, stderr } = await clone({ npm: REFUSING }).script('start');
  expect(stderr).toMatch(/^Setting up first:\n.*npm packages.*\n.*build dist\/\nSet-up failed at: npm ci /);
  expect([exitCode, stdout]).toEqual([1, '']);
});

test('npm start runs without root, and says why memory fails', async () => {
  const { cwd, script } = clone();
  symlinkSync(packageFile('node_modules'), join(cwd, 'node_modules'));
  mkdirSync(join(cwd, 'dist'));
  writeFileSync(join(cwd, 'dist/cli.js'), `import(${JSON.stringify(CLI)});`);
  const later = new Date(Date.now() + 60_000);
  utimesSync(join(cwd, 'dist/cli.js'), later, later);
  const { exitCode, stdout, stderr } = await script('start', '--only', 'resources.memory,filesystem.host-read');
  expect(stdout).toMatch(/MEDIUM .*resources\.memory.*1 passed, 1 failed/s);
  expect(stderr).not.toContain('Setting up');
  expect(stderr).toMatch(/Without root or a delegated cgroup .*rightly fail\.$/);
  expect(exitCode).toBe(1);
});

test('a user outside the docker group is told so after one try, with no advice on the probe', async () => {
  const { exitCode, report } = await sandproof(['run', '--', 'docker', 'run', '--rm', BUSYBOX_IMAGE], {
    prefix: asOrdinaryUser(),
  });
  expect(report.sandbox.problem.split('\n')).toEqual([
    expect.stringMatching(/^This user may not use the engine's socket.*sandproof doctor/),
  ]);
  expect([exitCode, report.run.leftovers]).toEqual([3, []]);
});

test('where no user namespace can be made, the reference keeps its promises as root', async () => {
  // The kernel refuses them in a chroot.
  const chroot = 'mount --rbind / "$0" && exec chroot "$0" env --chdir="$PWD" "$@"';
  const prefix = ['unshare', '--mount', 'sh', '-c', chroot, scratchFolder()];
  const { troubles, ids, report } = await sandproof(['run', '--reference', '--suite=quick'], { prefix });
  expect([troubles(), report.run.leftovers]).toEqual([[], []]);
  expect(ids('pass').length).toBeGreaterThan(20);
  expect(JSON.stringify(report.configuration.observed)).toContain('"uid":65534');
});
