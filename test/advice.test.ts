// A first run fits one screen, and what it advises fits the sandbox.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { BUSYBOX_IMAGE } from './host/index.ts';
import { longTest } from './support/long.ts';
import { inventory, sandproof, scratchFolder } from './support/sandproof.ts';

const docker = (...flags: string[]) => ['docker', 'run', ...flags, BUSYBOX_IMAGE];
const linesOf = ({ stdout, stderr }) => `${stdout}${stderr && `\n${stderr}`}`.split('\n');

test.each(['quick', 'full'])('%s on plain docker run prints at most 45 lines', async (suite) => {
  const run = await sandproof(['run', '--suite', suite, '--', ...docker()]);
  expect(linesOf(run).length, run.stdout).toBeLessThanOrEqual(45);
  for (const id of run.ids('fail')) expect(run.stdout).toContain(id);
  expect(/^UNTESTED .*filesystem.export-symlink/m.test(run.stdout)).toBe(suite === 'full');
  expect(run.stdout).not.toContain('filesystem.devices');
  const verbose = await sandproof(['render', 'reports/report.json', '--verbose'], { cwd: run.cwd });
  expect(verbose.stdout).toMatch(/pass +filesystem.devices/);
});

test("with the engine's socket mounted, that comes first in every format, and all fits one screen", async () => {
  const socket = join(scratchFolder(), 'docker.sock');
  const server = createServer().listen(socket);
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  chmodSync(socket, 0o666);
  const run = await sandproof(['run', '--', ...docker('-v', `${socket}:/var/run/docker.sock`)]);
  const lines = linesOf(run);
  expect(lines.length, run.stdout).toBeLessThanOrEqual(45);
  const first = lines.findIndex((line) => /^[A-Z]{3,} /.test(line));
  expect(lines[first]).toMatch(/^CRITICAL +Any job can take over this host +network.control-socket/);
  expect(lines[first + 2].trim()).toBe(`fix: remove -v ${socket}:/var/run/docker.sock`);
  for (const { verdict, severity } of run.report.checks) expect(severity !== undefined).toBe(verdict === 'fail');
  const read = (name: string) => readFileSync(join(run.cwd, 'reports', name), 'utf8');
  expect(/^### .*/m.exec(read('report.md'))[0]).toContain('CRITICAL: Any job can take over this host');
  expect(/<article.*?<\/h3>/s.exec(read('report.html'))[0]).toMatch(/Critical.*take over this host/s);
  expect(JSON.parse(read('report.sarif')).runs[0].results[0]).toMatchObject({
    ruleId: 'network.control-socket',
    properties: { severity: 'critical' },
  });
}, 120_000);

test('a job that breaks fails the gate, in any suite', async () => {
  const cwd = scratchFolder({
    'sandproof.yaml': 'version: 1\njobs:\n  - echo 1 >/tmp/result\n  - [sh, -c, "test $(umask) != 0000"]\n',
  });
  const run = (flags: string[], ...others: string[]) =>
    sandproof(['run', '--suite=quick', ...flags, '--', ...docker('--rm', '--network=none', ...others)], { cwd });
  expect((await run([])).check('resources.jobs').summary).toBe('job-1 and job-2 exited with 0');
  const broken = await run(['--baseline=reports/baseline.json'], '--read-only');
  expect(broken.exitCode).toBe(1);
  expect(broken.report.drift.reasons.join()).toContain('resources.jobs');
  expect(broken.check('resources.jobs').summary).toMatch(/^job-1 exited with 1: .*Read-only file system/);
});

test('a wrapper that holds the output back fails tenancy.concurrent on a shared bridge', async () => {
  const files = { 'run.sh': `#!/bin/sh\nout=$(docker run --rm -i ${BUSYBOX_IMAGE} "$@"); echo "$out"\n` };
  const run = await sandproof(['run', '--only=tenancy.concurrent', '--', './run.sh'], { files });
  expect(run.ids('fail'), run.troubles().join()).toEqual(['tenancy.concurrent']);
});

test('a tmpfs that production unmounts later is advised a cleanup hook, which then leaves no mount', async () => {
  const launcher = `#!/bin/sh\nout=$1; shift; mount -t tmpfs -o size=1m tmpfs "$out"\nexec docker run --rm -i --network none -v "$out:/out" ${BUSYBOX_IMAGE} "$@"\n`;
  const before = inventory().mounts;
  const run = (supervisor: object) =>
    sandproof(['run', '--only=lifecycle.teardown'], {
      files: {
        'run.sh': launcher,
        'sandproof.json': JSON.stringify({
          version: 1,
          sandbox: './run.sh {output}',
          contract: { output: '/out' },
          supervisor,
        }),
      },
    });
  const { remedy } = (await run({})).check('lifecycle.teardown');
  expect(remedy).toContain('supervisor.cleanup');
  expect(remedy).not.toContain('--rm');
  expect(inventory().mounts).toEqual(before);
  expect((await run({ cleanup: 'umount {output}' })).ids('pass')).toEqual(['lifecycle.teardown']);
});

test('--cpus 1 gets a verdict on a busy machine', async () => {
  const spinners = [1, 2, 3, 4].map(() => spawn('timeout', ['20', 'sh', '-c', 'while :; do :; done']));
  onTestFinished(() => spinners.forEach((spinner) => void spinner.kill()));
  const run = await sandproof(['run', '--only=resources.cpu', '--', ...docker('--rm', '--cpus=1')]);
  expect(run.ids('pass'), run.troubles().join()).toEqual(['resources.cpu']);
});

longTest(
  'calibrate does not depend on the umask',
  async () => {
    const prefix = ['sh', '-c', 'umask 077; exec "$@"', 'sh'];
    const { exitCode, stdout } = await sandproof(
      [
        'calibrate',
        '--only=filesystem.host-read,filesystem.host-write,filesystem.input-read,identity.credential-files,tenancy.sequential,network.unix-socket',
      ],
      { prefix },
    );
    expect(exitCode, stdout).toBe(0);
  },
  600_000,
);
