// An image's own program never runs with the real network, mounts or variables.
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { docker } from '../engines/support.ts';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';
import { contract, hardened, imageWith } from './support.ts';

const SOME = ['run', '--only', 'identity.user,resources.workload,lifecycle.exit-status'];
const WORK = 'echo "$QUEUE" >/queue/ran';
const shell = (script: string) => JSON.stringify(['sh', '-c', script, 'sh']);
const DROPPING = `exec su nobody -s /bin/sh -c 'exec "$@"' -- sh "$@"`;

async function expectOverridden(command: string[], queue: string, options = {}) {
  const files = contract({ sandbox: { startup: '5s' } });
  const { report, check } = await sandproof([...SOME, '--', ...command], { files, ...options });
  expect(readdirSync(queue)).toEqual([]);
  expect(report.sandbox.changes.join()).toContain('overrode the entrypoint');
  expect([check('resources.workload').verdict, report.run.leftovers]).toEqual(['pass', []]);
}

test.each([
  ['ends', WORK],
  ['goes on', `${WORK}; sleep 600`],
  ['is chosen by a variable', `[ "$QUEUE" = real ] || exec "$@"; ${WORK}`],
])('a worker that %s gets no real mount', async (_, script) => {
  const queue = scratchFolder();
  const line = hardened(`--volume=${queue}:/queue`, '--env=QUEUE=real').with(
    -1,
    await imageWith(`ENTRYPOINT ${shell(script)}`),
  );
  await expectOverridden(line, queue);
});

test('a worker gets no real network and no real variable', async () => {
  const calls = [];
  const server = createServer((socket) => calls.push(socket.destroy())).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const cwd = scratchFolder({
    'job.env': 'FROM_FILE=real\n',
    docker: '#!/bin/sh\nPATH=/usr/bin docker "$@" | tee -a said\n',
  });
  const image = await imageWith(
    `ENTRYPOINT ${shell(`echo "worker $A $B $FROM_FILE"; nc 127.0.0.1 ${server.address().port}`)}`,
  );
  const line = ['./docker', 'run', '--rm', '--network=host', '-e', 'A=real', '-e', 'B', '--env-file=job.env', image];
  await sandproof([...SOME, '--', ...line], { cwd, env: { B: 'real' } });
  expect((await execa('grep', ['worker', 'said'], { cwd })).stdout).toBe('worker sandproof sandproof sandproof');
  expect(calls).toHaveLength(0);
});

test('nor does a worker that a flag or a Compose file names', async () => {
  const queue = scratchFolder({});
  const tools = scratchFolder({ 'worker.sh': `#!/bin/sh\n${WORK}\n` });
  await expectOverridden(
    hardened(`--volume=${queue}:/queue`, `--volume=${tools}:/tools:ro`, '--entrypoint=/tools/worker.sh'),
    queue,
  );
  const job = {
    image: BUSYBOX_IMAGE,
    network_mode: 'none',
    entrypoint: ['sh', '-c', 'echo >/queue/ran'],
    volumes: [`${queue}:/queue`],
  };
  const cwd = scratchFolder({ 'compose.yaml': JSON.stringify({ name: 'queue', services: { job } }) });
  await expectOverridden(['docker-compose', 'run', '--rm', 'job'], queue, { cwd });
});

test("an image's health check does not run", async () => {
  const queue = scratchFolder();
  const cwd = scratchFolder({ Dockerfile: `FROM ${BUSYBOX_IMAGE}\nHEALTHCHECK --interval=20ms CMD ${WORK}\n` });
  const image = (await execa('docker', ['build', '--quiet', '.'], { cwd, env: { DOCKER_BUILDKIT: '0' } })).stdout;
  onTestFinished(async () => void (await docker('rmi', image)));
  for (const line of [
    hardened(`--volume=${queue}:/queue`).with(-1, image),
    hardened(`--volume=${queue}:/queue`, `--health-cmd=${WORK}`, '--health-interval=20ms'),
  ]) {
    expect((await sandproof(['run', '--only', 'lifecycle.supervisor-crash', '--', ...line])).exitCode).toBe(1);
    expect(readdirSync(queue)).toEqual([]);
  }
});

test('an entrypoint that drops privileges is kept, also if it needs a variable, a volume or a mounted script', async () => {
  const data = scratchFolder({ 'enter.sh': `#!/bin/sh\n${DROPPING}\n` });
  const needy = await imageWith(`ENTRYPOINT ${shell(`set -e; test -n "$DATABASE"; chmod 777 /data; ${DROPPING}`)}`);
  for (const rest of [
    ['--env=DATABASE=real', needy],
    ['--workdir=/data', '--entrypoint=./enter.sh', BUSYBOX_IMAGE],
  ]) {
    const { check, report } = await sandproof([
      ...SOME,
      '--',
      'docker',
      'run',
      '--rm',
      '--network=none',
      `--volume=${data}:/data`,
      ...rest,
    ]);
    expect(check('identity.user').summary).toBe('the workload is uid 65534 on the host');
    expect(report.sandbox.changes.join()).not.toContain('entrypoint');
  }
});
