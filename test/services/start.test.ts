// The source probe brings the native one, and a failure to start has one cause.
import { expect, test } from 'vitest';
import { BUSYBOX_IMAGE, EMPTY_IMAGE } from '../host/index.ts';
import { sandproof } from '../support/sandproof.ts';

const BOX = 'bwrap --unshare-all --die-with-parent --ro-bind / / --proc /proc --dev /dev --remount-ro /dev'.split(' ');
const NO_MEMFD = 'import os, sys; del os.memfd_create; exec(sys.argv[1])';
const ONLY = '--only=identity.capabilities,identity.no-new-privileges';

test.each([
  ['python', 'with no memfd_create and no writable folder', ['/usr/bin/python3', '-c', NO_MEMFD, '{code}']],
  ['javascript', 'as it comes', ['--tmpfs', '/tmp', process.execPath, '-e', '{code}']],
])('%s %s starts the native probe', async (language, _, words) => {
  const run = await sandproof([
    'run',
    ONLY,
    `--language=${language}`,
    '--',
    ...BOX,
    '--cap-add',
    'CAP_SYS_ADMIN',
    ...words,
  ]);
  expect([run.ids('fail'), run.ids('pass')], run.stdout).toEqual([
    ['identity.capabilities'],
    ['identity.no-new-privileges'],
  ]);
});

test('code that can start no program is told how many checks that leaves out', async () => {
  const { stdout } = await sandproof([
    'run',
    ONLY,
    '--language=javascript',
    '--',
    ...BOX,
    process.execPath,
    '-e',
    '{code}',
  ]);
  expect(stdout).toContain('could not start the native probe, which leaves out 2 checks');
});

test.each([
  [
    ['--tmpfs=/tmp', '--user=65534', BUSYBOX_IMAGE],
    /^The sandbox runs no program from .*\/tmp.*noexec.*\nGive one of them the option exec/,
  ],
  [['--ipc=none', '--user=65534', BUSYBOX_IMAGE], /^The sandbox has no writable folder.*\nGive it a \/tmp/],
  [[EMPTY_IMAGE], /^The sandbox does not see the probe, and has no sh .*\n.*sandbox.probe/],
])('behind a wrapper, %s has one cause and one step', async (words, said) => {
  const wrapper = ['sh', '-c', 'docker run --rm --network=none --read-only "$@"', 'sh'];
  const { exitCode, report } = await sandproof(['run', ONLY, '--', ...wrapper, ...words]);
  expect([exitCode, report.sandbox.problem, report.sandbox.problem.split('\n').length]).toEqual([
    3,
    expect.stringMatching(said),
    2,
  ]);
});

test('a report of both probes has the findings of each, and agrees when it is judged again', async () => {
  const only = '--only=identity.environment,tenancy.sequential,lifecycle.exit-status';
  const { cwd, check } = await sandproof(['run', only, '--language=python', '--', '/usr/bin/python3', '-c', '{code}']);
  expect(check('tenancy.sequential').findings.map(({ key }) => key)).toEqual(
    expect.arrayContaining(['file:/tmp', 'shared-memory']),
  );
  const { stdout } = await sandproof(['replay', '--offline', 'reports/report.json'], { cwd });
  expect(stdout).toContain('3 agrees, 0 disagrees');
});
