// One configuration of each other kind. The pod is with the cluster's tests.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PODMAN, usePodman } from '../engines/podman.ts';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { LONG } from '../support/long.ts';
import { scratchFolder } from '../support/sandproof.ts';
import { expectSettled, hardening } from './support.ts';

usePodman();

const SUITE = LONG ? 'full' : 'quick';
const FLAGS = ['--suite', SUITE];
const JOB = `sh -c 'echo 1 >/tmp/result && test -s /tmp/result'`;

test('podman run', async () => {
  const run = await hardening([JOB], [...PODMAN, 'run', '--rm', '--network=host', BUSYBOX_IMAGE], {}, FLAGS);
  expect(run.exitCode, run.said).toBe(0);
  expect((await run.job(JOB)).exitCode).toBe(0);
  await expectSettled(run, SUITE);
}, 600_000);

test('Compose gets an override file, and its own file stays as it is', async () => {
  const folder = scratchFolder();
  const project = `services:
  job:
    image: ${BUSYBOX_IMAGE}
    pid: host
    security_opt: [seccomp=unconfined]
    networks: [jobs]
    ports: ["8080:80"]
    volumes: ["${folder}:/data"]
    environment: { DB_PASSWORD: hunter2-in-a-service, LANG: C }
networks: { jobs: {} }
`;
  const run = await hardening(
    [JOB],
    ['docker-compose', 'run', '--rm', 'job'],
    { files: { 'compose.yaml': project } },
    FLAGS,
  );
  expect(run.exitCode, run.said).toBe(0);
  expect(run.read('compose.override.yaml')).toMatch(/network_mode: none.*volumes: !override/s);
  expect(run.said + run.read('compose.override.yaml')).not.toContain('hunter2');
  expect(readFileSync(join(run.cwd, 'compose.yaml'), 'utf8')).toBe(project);
  expect((await run.job(JOB)).exitCode).toBe(0);
  await expectSettled(run, SUITE);
}, 600_000);

test('bubblewrap, with what it cannot limit named', async () => {
  const line = 'bwrap --ro-bind / / --dev /dev --proc /proc --tmpfs /tmp'.split(' ');
  const run = await hardening([JOB], line, {}, FLAGS);
  expect(run.open(), run.said).toEqual(LONG ? ['resources.memory', 'resources.inodes'] : []);
  if (LONG) expect(run.stdout).toMatch(/could not mend here:.*resources.memory.*MemoryMax/s);
  expect(run.read('command')).not.toContain('--ro-bind / /');
  expect((await run.job(JOB)).exitCode).toBe(0);
  await expectSettled(run, SUITE);
}, 600_000);
