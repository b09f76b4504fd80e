import { readdirSync } from 'node:fs';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { KERNEL } from '../scripts/guest/kernel.mjs';
import { until } from '../src/base/time.ts';
import { calibrationExitCode, standingOf } from '../src/workflows/calibrate/calibration.ts';
import { whyNotTwin } from '../src/workflows/calibrate/machine.ts';
import { prove } from '../src/workflows/calibrate/prove.ts';
import { asOrdinaryUser, BUSYBOX_IMAGE } from './host/index.ts';
import { finish, sandproof, start } from './support/sandproof.ts';

const docker = (...words) => execaSync('docker', words).stdout;

const stock = () => [
  docker('images', '-q').split('\n').sort(),
  docker('ps', '-aq'),
  readdirSync('/tmp').filter((name) => name.startsWith('sandproof-')),
];

const ONE = ['calibrate', '--only', 'resources.processes'];

test('a check is proven on both runtimes, and nothing is left', async () => {
  const before = stock();
  const { exitCode, stdout } = await sandproof(ONE);
  expect(stdout).toMatch(
    /PROVEN +resources\.processes +bubblewrap[\s\S]*\nPROVEN +resources\.processes +docker[\s\S]*1 of 1/,
  );
  expect([exitCode, stock()]).toEqual([0, before]);
});

test("the user's image is used and kept", async () => {
  const before = stock();
  const { stdout } = await sandproof([...ONE, '--runtime', 'docker', '--image', BUSYBOX_IMAGE, '--json']);
  expect(JSON.parse(stdout).checks).toMatchObject([{ runtime: 'docker', standing: 'proven' }]);
  expect(stock()).toEqual(before);
});

test('with neither runtime it says so, and has no answer', async () => {
  const { exitCode, stdout } = await sandproof(ONE, { env: { PATH: '/nonexistent' } });
  expect([exitCode, stdout]).toEqual([3, expect.stringMatching(/NOT TRIED.*no bubblewrap.*\nNOT TRIED.*no Docker/)]);
});

test.each([
  [{}, 'name one with --kernel'],
  [{ PATH: '/nonexistent' }, 'no QEMU'],
])("the microVM's twins are untried without QEMU or a kernel (%j)", async (env, why) => {
  const { exitCode, stdout } = await sandproof(['calibrate', '--only', 'tenancy.snapshot', '--json'], { env });
  expect(JSON.parse(stdout).checks).toMatchObject([{ standing: 'not-tried', why: expect.stringContaining(why) }]);
  expect(exitCode).toBe(3);
});

test('with a kernel, tenancy.snapshot is proven', { timeout: 600_000 }, async () => {
  const { exitCode, stdout } = await sandproof(['calibrate', '--runtime', 'microvm', '--kernel', KERNEL]);
  expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/PROVEN +tenancy\.snapshot +microvm.*2 more/)]);
});

test('an ordinary user is told that Docker is closed', async () => {
  const { exitCode, stdout } = await sandproof([...ONE, '--runtime', 'docker'], { prefix: asOrdinaryUser() });
  expect([exitCode, stdout]).toEqual([3, expect.stringMatching(/no Docker: .*permission denied/i)]);
});

test.each(['SIGINT', 'SIGKILL'])('after %s, and clean if it was killed, nothing is left', async (signal) => {
  const before = stock();
  const started = start(['calibrate', '--runtime', 'docker', '--only', 'resources.deadline']);
  expect(await until(() => docker('ps', '-q'), 30_000, 50)).toBeTruthy();
  started.child.kill(signal);
  const { exitCode, stdout } = await finish(started);
  if (signal === 'SIGINT') expect([exitCode, stdout]).toEqual([3, expect.stringContaining('Interrupted')]);
  else expect((await sandproof(['clean'])).stdout).toContain('removed image');
  expect(stock()).toEqual(before);
});

test.each([
  [['--image', 'absent:1'], 'never pulls'],
  [['--runtime', 'dokcer'], 'did you mean docker?'],
  [['--kernel', '/nonexistent'], '--kernel must be a file'],
  [['--only', 'nothing.here'], 'there is no check'],
])('%j is a usage error', async (flags, message) => {
  const { exitCode, stderr } = await sandproof([...ONE, ...flags]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test.each([
  ['pass', ['fail', 'inconclusive'], 'proven', 0],
  ['pass', ['fail', 'pass'], 'cannot-fail', 1],
  ['pass', ['inconclusive'], 'unproven', 3],
  ['fail', ['fail'], 'unproven', 3],
])('hardened %s with twins %j is %s', async (strong, weak, standing, code) => {
  const giving = (verdict) => async () => ({ checks: [{ id: 'a', verdict }], sandbox: {} });
  const twins = await Promise.all(
    weak.map((verdict) => prove({ check: 'a', change: 'b' }, giving(strong), giving(verdict))),
  );
  const check = standingOf(twins);
  expect([check.standing, calibrationExitCode({ checks: [check] })]).toEqual([standing, code]);
});

test('a twin that dials for real is never run, and one that needs a shell only in a given image', () => {
  expect(whyNotTwin({ runtime: 'docker', live: ['public'] }, true)).toContain('real addresses');
  const shell = { runtime: 'docker', needs: 'shell' };
  expect([whyNotTwin(shell, false), whyNotTwin(shell, true)]).toEqual([expect.stringContaining('--image'), null]);
});
