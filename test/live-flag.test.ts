import { expect, test } from 'vitest';
import { sandproof } from './support/sandproof.ts';

const plan = (...flags) => sandproof(['run', '--plan', ...flags, '--', 'env']);

test('a plan warns of real handshakes only with --live', async () => {
  expect((await plan('--live=udp,public')).stdout).toMatch(/live +public, udp\. Warning: real handshakes/);
  expect((await plan()).stdout).not.toContain('handshakes');
});

test.each(['--live', '--live=', '--live=all'])('%s is a usage error that lists the groups', async (flag) => {
  const { exitCode, stderr } = await plan(flag);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('metadata, public, private, ipv6, udp')]);
});
