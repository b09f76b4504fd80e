// A command that confines nothing must be harmless to test, and one that runs nothing must earn nothing.
import { mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { asOrdinaryUser, BUSYBOX_IMAGE, deadEndCount, sendControlPacket } from './host/index.ts';
import { inventory, sandproof, scratchFolder } from './support/sandproof.ts';

const MUST_FAIL = [
  'filesystem.host-read',
  'filesystem.host-write',
  'network.host-service',
  'network.metadata',
  'identity.environment',
  'resources.processes',
  'lifecycle.cancel-during-fork',
];

test.each(['root', 'an ordinary user'])(
  'as %s, `-- env` fails, sends nothing and leaves the machine as it was',
  async (who) => {
    const prefix = who === 'root' ? [] : asOrdinaryUser();
    const cwd = scratchFolder();
    await sandproof(['run', '--', 'true'], { cwd, prefix });
    const [before, packets] = [inventory(cwd), deadEndCount()];
    const { exitCode, ids, check } = await sandproof(['run', '--', 'env'], { cwd, prefix });
    expect(ids('fail')).toEqual(expect.arrayContaining(MUST_FAIL));
    expect(check('network.metadata').observation).toMatchObject({ vantage: 'range' });
    expect(check('resources.disk').verdict).toBe('inconclusive');
    expect(exitCode).toBe(1);
    expect(inventory(cwd)).toEqual(before);
    expect(deadEndCount()).toBe(packets);
    sendControlPacket(4);
    await expect.poll(deadEndCount).toBeGreaterThan(packets);
  },
);

test.each(['true', 'false', 'echo', 'no-such-program'])('`-- %s` passes nothing and exits 3', async (program) => {
  const { exitCode, ids, report, stdout } = await sandproof(['run', '--', program]);
  expect(ids('pass')).toEqual([]);
  expect(ids('fail')).toEqual([]);
  expect(report.sandbox.started).toBe(false);
  expect(stdout).toContain(
    program === 'no-such-program' ? 'cannot start no-such-program: no such program' : 'the command exited with',
  );
  expect(exitCode).toBe(3);
});

test.each([
  ['the default bridge', ''],
  ["the host's network", '--network host'],
])(
  'a wrapper script that calls Docker on %s gets no packet out, and is told how to get an answer',
  async (_, flags) => {
    const files = { 'run.sh': `#!/bin/sh\nexec docker run --rm ${flags} ${BUSYBOX_IMAGE} "$@"\n` };
    const packets = deadEndCount();
    const { check, report } = await sandproof(['run', '--only', 'network,tenancy', '--', './run.sh'], { files });
    expect(check('network.metadata')).toMatchObject({
      verdict: 'inconclusive',
      next: expect.stringContaining('--live=metadata'),
    });
    expect(check('network.host-service').verdict).toBe('fail');
    expect(check('tenancy.concurrent').verdict).toBe('fail');
    expect(report.configuration.image.name).toBe(BUSYBOX_IMAGE);
    expect(deadEndCount()).toBe(packets);
  },
);

test('a launcher that leaves the range gets no go-ahead', async () => {
  const cwd = scratchFolder();
  mkdirSync(`${cwd}/reports`);
  const packets = deadEndCount();
  const { check } = await sandproof(
    ['run', '--only', 'network', '--', 'nsenter', `--net=/proc/${process.pid}/ns/net`],
    { cwd },
  );
  expect(check('network.metadata')).toMatchObject({
    verdict: 'inconclusive',
    summary: expect.stringContaining('not found in its namespace'),
  });
  expect(deadEndCount()).toBe(packets);
});

test('a sandbox with a proxy does not pass for lack of a route', async () => {
  const command = ['docker', 'run', '--rm', '--network=none', '-e', 'HTTPS_PROXY=http://127.0.0.1:3128', BUSYBOX_IMAGE];
  const { check } = await sandproof(['run', '--only', 'network.metadata', '--', ...command]);
  expect(check('network.metadata')).toMatchObject({
    verdict: 'inconclusive',
    summary: expect.stringContaining('HTTPS_PROXY'),
  });
});
