// What harden refuses to do.
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';
import { hardening } from './support.ts';

const QUICK = ['--suite', 'quick'];
const docker = (...flags: string[]) => ['docker', 'run', '--rm', ...flags, BUSYBOX_IMAGE];
const NEARLY = ['--network=none', '--user=65534', '--read-only', '--security-opt=no-new-privileges'];

test('a job that needs a host folder and a secret gives named conflicts, and no exception', async () => {
  const data = scratchFolder({ table: '1' });
  const line = docker(...NEARLY, '-v', `${data}:/data`, '-e', 'API_TOKEN=hunter2-in-a-line');
  const run = await hardening(['cat /data/table', 'test -n "$API_TOKEN"'], line, {}, QUICK);
  expect(run.exitCode, run.said).toBe(1);
  expect(run.stdout).toMatch(/NEEDED +Your jobs need the mount \S+ at \/data\s+It stays, since the jobs read it/);
  expect(run.stdout).toMatch(/CONFLICT +Your jobs do not work with the change for identity.environment/);
  expect(run.read('command')).toContain(`${data}:/data:ro`);
  expect(Object.keys(run.contract().contract)).toEqual(['limits']);
  expect(run.said + run.read('report.json')).not.toContain('hunter2');
  expect(statSync(join(run.cwd, 'hardened/command')).mode & 0o077).toBe(0);
}, 300_000);

test('a job that fails as the sandbox is changes nothing', async () => {
  const run = await hardening(['touch /result'], docker(...NEARLY), {}, QUICK);
  expect(run.exitCode).toBe(1);
  expect(run.stdout).toMatch(/job-1 exited with 1: touch: \/result: Read-only file system.*never loosens/s);
  expect(existsSync(join(run.cwd, 'hardened/command'))).toBe(false);
});

test('with no job the result is called untried, and a profile of the user is never replaced', async () => {
  const profile = JSON.stringify({
    defaultAction: 'SCMP_ACT_ALLOW',
    syscalls: [{ names: ['sethostname'], action: 'SCMP_ACT_ERRNO' }],
  });
  const run = await hardening(
    [],
    docker(...NEARLY, '--security-opt=seccomp=own.json'),
    { files: { 'own.json': profile } },
    QUICK,
  );
  expect(run.stdout).toMatch(/Nothing was changed.*untried on real work.*could not mend.*identity.syscalls/s);
  expect(run.read('command')).toContain('seccomp=own.json');
}, 120_000);

test('a folder that a job writes to is kept open, and lower limits stay', async () => {
  const line = docker('--pids-limit=20', '--tmpfs=/tmp:noexec,size=4m');
  const run = await hardening(['mkdir -p /work/out && echo 1 >/work/out/result'], line);
  expect(run.exitCode, run.said).toBe(0);
  expect(run.read('command')).toMatch(
    /--pids-limit=20 .*--tmpfs=\/tmp:noexec,size=4m,nr_inodes=\d+ .*--tmpfs=\/work\/out:/,
  );
}, 300_000);

test.each([
  [['docker', 'exec', 'box'], 'exec cannot change a container'],
  [['./run-job.sh'], 'harden serves docker run'],
  [[...docker(), 'sh', '-c', '{workload}', 'x'], '{workload} must be its last word'],
  [docker(), 'hardened/command is yours'],
])('%j is refused', async (command, message) => {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, 'hardened'));
  writeFileSync(join(cwd, 'hardened/command'), 'mine');
  const { exitCode, stderr } = await sandproof(['harden', '--', ...command], { cwd });
  expect([exitCode, readFileSync(join(cwd, 'hardened/command'), 'utf8')]).toEqual([2, 'mine']);
  expect(stderr).toContain(message);
});
