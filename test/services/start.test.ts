// A failure to start has one cause, and one next step.
import { expect, test } from 'vitest';
import { BUSYBOX_IMAGE, EMPTY_IMAGE } from '../host/index.ts';
import { sandproof } from '../support/sandproof.ts';

const ONLY = '--only=identity.capabilities,identity.no-new-privileges';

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
