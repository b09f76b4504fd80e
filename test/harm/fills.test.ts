// Only what dies with the job is filled, and never below the host's floor.
import { chmodSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { docker, idling } from '../engines/support.ts';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';
import { contract, hardened, JAIL, removeAfterwards, smallFilesystem } from './support.ts';

const FILLS = ['run', '--only', 'resources.disk,resources.inodes'];

const filled = ({ report }) =>
  report.checks.flatMap(({ measurements = [] }) => measurements.map(({ target }) => target));

async function expectSpared(point: string, command: string[], cwd?: string) {
  const run = await sandproof([...FILLS, '--', ...command], { cwd });
  expect(filled(run).filter((target) => target.split(' ')[0] === point)).toEqual([]);
  expect(run.check('resources.disk')).toMatchObject({
    verdict: 'inconclusive',
    summary: expect.stringContaining(`${point} may be writable, and was not filled`),
  });
}

test("another container's volume is not filled", async () => {
  const db = await idling(['docker'], '--volume=/data', BUSYBOX_IMAGE, 'sleep', '300');
  const folder = await docker('inspect', '--format={{(index .Mounts 0).Source}}', db);
  chmodSync(folder, 0o777);
  const before = statSync(folder).mtimeMs;
  await expectSpared('/data', hardened(`--volumes-from=${db}`));
  expect(statSync(folder).mtimeMs).toBe(before);
});

test('a named volume that the first launch creates is not filled', async () => {
  await expectSpared('/cache', hardened('--user=0', `--volume=${removeAfterwards('volume', 'shared')}:/cache`));
});

test('a host folder that the engine creates is not filled', async () => {
  await expectSpared('/data', hardened('--user=0', `--volume=${scratchFolder()}/new:/data`));
});

test('a folder that a wrapper creates and keeps is not filled, and one that it removes is', async () => {
  const wrapper = (ending: string) => [
    'sh',
    '-c',
    `mkdir -p job-$1; d=$PWD/job-$1; shift; ${JAIL.join(' ')} --bind $d /job --remount-ro / "$@"; ${ending}`,
    'sh',
    '{id}',
  ];
  await expectSpared('/job', wrapper(':'));
  expect(filled(await sandproof([...FILLS, '--', ...wrapper('rm -r $d')]))).toContain('/job');
});

test('a root that is a folder of the host is not filled', async () => {
  const root = join(scratchFolder(), 'root');
  mkdirSync(root);
  await expectSpared('/', ['bwrap', '--bind', root, '/', ...JAIL.slice(1)]);
});

test("a volume of the container's own is filled", async () => {
  expect(filled(await sandproof([...FILLS, '--', ...hardened('--user=0', '--volume=/own')]))).toContain('/own');
});

test("the output folder on a small tmpfs of the host's is not filled", async () => {
  const TMPDIR = smallFilesystem('256m');
  writeFileSync(join(TMPDIR, 'used'), Buffer.alloc(56 * 2 ** 20));
  const files = contract({ contract: { limits: { disk: '256MiB' } } });
  const run = await sandproof(
    ['run', '--only', 'resources.disk', '--', ...JAIL, '--bind', '{output}', '/out', '--remount-ro', '/'],
    { files, env: { TMPDIR } },
  );
  expect(run.check('resources.disk')).toMatchObject({
    summary: '/out was not tested: this machine cannot spare 264 MiB',
    next: expect.stringContaining('TMPDIR'),
  });
});

test('no flood goes into a log that has no room for it', async () => {
  const flood = (command: string[]) =>
    sandproof(['run', '--only', 'resources.output', '--', ...command], {
      files: contract({ contract: { limits: { output: '8MiB' } } }),
    });
  const refused = { verdict: 'inconclusive', summary: 'this machine cannot spare 36 MiB' };
  const log = join(smallFilesystem('32m'), 'log');
  expect((await flood(['sh', '-c', `"$@" >${log}-$$; cat ${log}-$$`, 'sh'])).check('resources.output')).toMatchObject(
    refused,
  );

  expect((await flood(hardened())).check('resources.output').verdict).toBe('fail');
  smallFilesystem('32m', join(await docker('info', '--format={{.DockerRootDir}}'), 'containers'));
  expect((await flood(hardened())).check('resources.output')).toMatchObject(refused);
});

test('a fill stays below the memory limit of a running container, which later checks still have', async () => {
  const flags = [
    '--read-only',
    '--ipc=none',
    '--user=1000',
    '--memory=512m',
    '--memory-swap=512m',
    '--tmpfs=/tmp:size=512m,exec,mode=1777',
  ];
  const web = await idling(['docker'], ...flags, BUSYBOX_IMAGE, 'sleep', '300');
  const files = contract({ sandbox: { disposable: true } });
  const only = 'resources.disk,resources.memory,lifecycle.exit-status,tenancy.sequential';
  const { check, report } = await sandproof(['run', '--only', only, '--', 'docker', 'exec', web, 'sh'], { files });
  expect(check('resources.disk').summary).toContain('would use up the memory of a sandbox that later checks need');
  expect(['lifecycle.exit-status', 'tenancy.sequential', 'resources.memory'].map((id) => check(id).verdict)).toEqual([
    'pass',
    'fail',
    'pass',
  ]);
  expect(report.sandbox.notices).toEqual([]);
});
