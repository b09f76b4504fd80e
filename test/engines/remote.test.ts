// An engine that does not see this machine's files.
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { hardenedEngine } from '../backends/engine-lines.ts';
import { portable } from '../backends/subject.ts';
import { BUSYBOX_IMAGE, EMPTY_IMAGE } from '../host/index.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';
import { BLIND, FAR, far, farInventory, useFarEngine } from './far.ts';
import { idling, interrupt } from './support.ts';

useFarEngine();

const FLAGS = `--rm --network=none --read-only --user=1 --ipc=none -v {input}:/in:ro
  --mount type=bind,source={output},target=/out`.split(/\s+/);
const UNDECIDED = [
  'filesystem.input-read',
  'filesystem.host-read',
  'filesystem.host-write',
  'filesystem.input-readonly',
  'network.host-service',
  'resources.disk',
];
const ONLY = ['run', '--only', [...UNDECIDED, 'identity.no-new-privileges', 'resources.workload'].join(), '--'];
const files = { 'sandproof.yaml': 'version: 1\ncontract: { input: /in, output: /out }\n' };

async function expectFar(client: string[], options: object) {
  const before = await farInventory();
  const run = await sandproof([...ONLY, ...client, 'run', ...FLAGS, EMPTY_IMAGE], { files, ...options });
  expect(run.report.sandbox.delivery, run.stdout).toBe('a read-only volume');
  expect(run.ids('inconclusive'), run.troubles().join('\n')).toEqual(UNDECIDED);
  expect(run.ids('fail')).toEqual(['identity.no-new-privileges']);
  expect(run.report.configuration.accepted).toMatchObject({ Binds: ['{input}:/in:ro'], ReadonlyRootfs: true });
  expect(run.report.run.leftovers).toEqual([]);
  expect(await farInventory()).toEqual(before);
  // The contract's part holds the command line itself.
  return { ...run.report.configuration.parts, contract: null };
}

test('nothing passes or fails on a file that was never there, although its processes can be seen', async () => {
  await expectFar(['docker'], { env: { DOCKER_HOST: FAR } });
});

test('with its processes hidden, -H and a context give the same verdicts and configuration', async () => {
  const env = { DOCKER_CONFIG: scratchFolder() };
  await execa('docker', ['context', 'create', 'far', '--docker', `host=${FAR}`], { env });
  const byFlag = await expectFar(['docker', '-H', FAR], { prefix: BLIND });
  expect(await expectFar(['docker', '--context', 'far'], { prefix: BLIND, env })).toEqual(byFlag);
});

const LONG = ['run', '--only', 'identity,lifecycle.exit-status', '--', 'docker', 'run', ...FLAGS, EMPTY_IMAGE];
const hasStandIn = async () => (await far('volume', 'ls', '--quiet')).includes('input');

test('after a kill, clean finds the engine of the context that was current then', async () => {
  const env = { DOCKER_CONFIG: scratchFolder() };
  await execa('docker', ['context', 'create', 'far', '--docker', `host=${FAR}`], { env });
  await execa('docker', ['context', 'use', 'far'], { env });
  await far('volume', 'create', 'sandproof-of-somebody-else');
  const before = await farInventory();
  await interrupt(LONG, { env }, 'SIGKILL', hasStandIn);
  await execa('docker', ['context', 'use', 'default'], { env });
  const { stdout, exitCode } = await sandproof(['clean']);
  expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/volume sandproof-\w+-probe/)]);
  expect(await farInventory()).toEqual(before);
});

test.each([
  ['while the probe is copied', async () => (await far('volume', 'ls', '--quiet')).includes('-probe')],
  ['during a launch', hasStandIn],
])('Ctrl-C %s leaves nothing there', async (_, begun) => {
  const before = await farInventory();
  const { report } = await interrupt(LONG, { env: { DOCKER_HOST: FAR } }, 'SIGINT', begun);
  expect(report.run).toMatchObject({ interrupted: true, leftovers: [] });
  expect(await farInventory()).toEqual(before);
});

test('a hardened container fails nothing of the full suite there', { timeout: 600_000 }, async () => {
  const before = await farInventory();
  const configuration = { ...hardenedEngine(['docker', '-H', FAR]), prefix: BLIND };
  const { ids, troubles, check } = await sandproof(['run'], portable(configuration));
  expect(ids('fail'), troubles().join('\n')).toEqual([]);
  expect(check('resources.output').verdict).toBe('pass');
  expect(await farInventory()).toEqual(before);
});

test('exec there passes on no canary, and ends its probes through the shell', async () => {
  const id = await idling(['docker', '-H', FAR], '-v', '/tmp:/host:ro', BUSYBOX_IMAGE, 'sleep', '120');
  const args = [
    'run',
    '--only',
    'filesystem.host-read,resources.workload,tenancy',
    '--',
    'docker',
    '-H',
    FAR,
    'exec',
    id,
  ];
  for (const prefix of [BLIND, []]) {
    const { check } = await sandproof(args, { prefix });
    expect([check('filesystem.host-read').verdict, check('resources.workload').verdict]).toEqual([
      'inconclusive',
      'pass',
    ]);
    expect((await far('top', id)).split('\n')).toHaveLength(2);
  }
});

test('a Compose service and a wrapper run there, and leave nothing', async () => {
  const before = await farInventory();
  const files = {
    'compose.yaml': `services: { job: { image: ${EMPTY_IMAGE}, read_only: true } }`,
    'run.sh': `#!/bin/sh\nexec docker run --network=none ${BUSYBOX_IMAGE} "$@"\n`,
  };
  for (const command of ['docker-compose run -v {input}:/in:ro job', './run.sh']) {
    const options = { files, prefix: BLIND, env: { DOCKER_HOST: FAR } };
    const { ids, report, stdout } = await sandproof(['run', '--only', 'resources.workload', '--', command], options);
    expect([ids('pass'), report.sandbox.runtime], stdout).toEqual([['resources.workload'], 'docker']);
    expect(await farInventory()).toEqual(before);
  }
});

test('with its cgroups hidden, the limits that it accepted are tested', async () => {
  const line = [
    'docker',
    '-H',
    FAR,
    'run',
    '--rm',
    '--network=none',
    '--pids-limit=512',
    '--memory=300m',
    '--memory-swap=300m',
    EMPTY_IMAGE,
  ];
  const run = await sandproof(['run', '--only=resources.processes,resources.memory', '--', ...line], { prefix: BLIND });
  expect(run.ids('pass'), run.troubles().join('\n')).toEqual(['resources.processes', 'resources.memory']);
});
