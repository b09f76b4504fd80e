import { expect, test } from 'vitest';
import { CHECKS } from '../../src/checks/index.ts';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { inventory } from '../support/sandproof.ts';
import { hardenedEngine, weakenedEngine } from './engine-lines.ts';
import { runPortable, tryBackend } from './subject.ts';

const RUNSC = { adding: ['--runtime=runsc'] };

tryBackend({
  name: 'gVisor',
  hardened: () => hardenedEngine(['docker'], RUNSC),
  weakened: weakenedEngine(['docker'], RUNSC),
  decidesEssentials: true,
});

test('a sandbox that dies whole passes only if the kernel counted a refusal, and a cancellation is seen to end it', async () => {
  const only = 'resources.processes,lifecycle.cancel-during-fork';
  const { check, report } = await runPortable(hardenedEngine(['docker'], RUNSC), ['--only', only]);
  const { verdict, measurements, observation } = check('resources.processes');
  expect([verdict, measurements[0].response]).toEqual(['pass', 'terminated']);
  expect(check('lifecycle.cancel-during-fork').verdict).toBe('pass');

  const crashed = { ...observation, pushes: [{ ...observation.pushes[0], reached: 100, counted: false }] };
  const { judge } = CHECKS.find(({ id }) => id === 'resources.processes');
  expect(judge(crashed, report.configuration.declared).verdict).toBe('inconclusive');
});

test("unseen processes that outlive their client fail, and guest root is the host's only through a writable folder", async () => {
  const line = (...flags: string[]) => ({
    sandbox: ['docker', 'run', '--rm', '--runtime=runsc', '--network=none', ...flags, BUSYBOX_IMAGE],
  });
  const { containers } = inventory();
  const only = 'lifecycle.cancel-during-fork,identity.user,filesystem.kernel-files,filesystem.devices';
  const bare = await runPortable(line(), ['--only', only]);
  expect(bare.ids('fail')).toEqual(['lifecycle.cancel-during-fork']);
  expect(bare.ids('pass')).toEqual(['filesystem.devices', 'filesystem.kernel-files', 'identity.user']);
  expect(inventory().containers).toEqual(containers);

  const sharing = await runPortable(line('--volume={output}:/out'), ['--only', 'identity.user']);
  expect(sharing.check('identity.user').summary).toContain("writes to /out as the host's root");
});
