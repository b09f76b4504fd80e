import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { asOrdinaryUser, BUSYBOX_IMAGE, ORDINARY_USER } from '../host/index.ts';
import { sandproof } from '../support/sandproof.ts';
import { loadImage, PODMAN, podman, usePodman } from './podman.ts';
import { asFiles, recipe, swapping } from './recipe.ts';
import { idling, interrupt } from './support.ts';

usePodman();

const holdings = async () => [(await podman('ps', '-aq')).stdout, (await podman('volume', 'ls', '-q')).stdout];

function recipeFiles(start = '\0', ...others: string[]) {
  const contract = recipe('podman');
  const words = swapping(contract.sandbox.command, 'podman', ...PODMAN);
  const command = swapping(swapping(words, '--rm', '--rm', '--ulimit=nproc=4096:4096'), start, ...others);
  return { files: asFiles({ ...contract, sandbox: { ...contract.sandbox, command } }) };
}

test('the recipe fails no check, and its fingerprint follows its settings', { timeout: 600_000 }, async () => {
  const { troubles, ids, report } = await sandproof(['run'], recipeFiles());
  expect(troubles()).toEqual([]);
  expect(ids('pass').length).toBeGreaterThanOrEqual(35);
  expect(await holdings()).toEqual(['', '']);

  const one = ['run', '--only', 'resources.output'];
  expect((await sandproof(one, recipeFiles())).report.configuration.fingerprint).toBe(report.configuration.fingerprint);
  const unbounded = await sandproof(one, recipeFiles('--log-opt'));
  expect(unbounded.report.configuration.accepted).not.toEqual(report.configuration.accepted);
  expect(unbounded.check('resources.output').verdict).toBe('fail');
  expect(unbounded.stdout).toContain('fix: add --log-opt=max-size=1m');
});

test("Podman's own flags: the image stays, and --timeout is a limit", async () => {
  // conmon ends a job up to 0.75 s late, and so really overruns a much shorter limit at times.
  const line = [...PODMAN, 'run', '--rmi', '--replace', '--name=x', '--timeout=5', '--network=none', BUSYBOX_IMAGE];
  const { check, report } = await sandproof(['run', '--only', 'resources.deadline', '--', ...line]);
  expect(check('resources.deadline').verdict, check('resources.deadline').summary).toBe('pass');
  expect(report.sandbox.runtime).toBe('podman');
  await podman('image', 'exists', BUSYBOX_IMAGE);
  expect(await holdings()).toEqual(['', '']);
});

test('Ctrl-C removes its containers and no other', async () => {
  await idling(PODMAN, BUSYBOX_IMAGE, 'sleep', '120');
  const before = await holdings();
  const args = ['run', '--only', 'lifecycle', '--', ...PODMAN, 'run', '--network=none', '-v', '/data', BUSYBOX_IMAGE];
  const { report } = await interrupt(args, {}, 'SIGINT', async () => (await holdings())[0] !== before[0]);
  expect(report.run).toMatchObject({ interrupted: true, leftovers: [] });
  expect(await holdings()).toEqual(before);
});

test('exec gets into a read-only container by a descriptor', async () => {
  const id = await idling(PODMAN, '--read-only', '--read-only-tmpfs=false', '--user=9', BUSYBOX_IMAGE, 'sleep', '120');
  const { report, ids } = await sandproof(['run', '--only', 'identity.user', '--', ...PODMAN, 'exec', '-it', id, 'sh']);
  expect([report.sandbox.delivery, ids('pass')]).toEqual(['an inherited descriptor', ['identity.user']]);
});

test('without root, its root is nobody outside, and a limit that it ignores fails', async () => {
  const prefix = asOrdinaryUser();
  const client = ['podman', '--storage-driver=vfs', '--storage-opt=vfs.ignore_chown_errors=true'];
  const [program = '', ...words] = [...prefix, ...client];
  await loadImage([program, ...words]);
  // This ends the process that keeps its user namespace.
  onTestFinished(async () => void (await execa(program, [...words, 'system', 'migrate'], { cwd: ORDINARY_USER.home })));
  const line = [...client, 'run', '--rm', '--network=none', '--pids-limit=32', BUSYBOX_IMAGE];
  const only = 'identity.user,filesystem.host-read,lifecycle.teardown,resources.processes';
  const files = { 'sandproof.yaml': 'version: 1\ncontract: { limits: { processes: 32 } }\n' };
  const { ids, troubles, check, report } = await sandproof(['run', '--only', only, '--', ...line], { prefix, files });
  expect(ids('pass'), troubles().join('\n')).toEqual(expect.arrayContaining(only.split(',').slice(0, 3)));
  const ignored = report.sandbox.said.some((line) => line.includes('limits are not supported'));
  expect(check('resources.processes').verdict).toBe(ignored ? 'fail' : 'pass');
  expect(report.run.leftovers).toEqual([]);
});
