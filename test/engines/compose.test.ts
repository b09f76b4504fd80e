import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../scripts/lib/project.mjs';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';
import { asFiles, recipe } from './recipe.ts';
import { docker, interrupt } from './support.ts';

const PROJECT = `name: shop
services:
  web: { image: ${BUSYBOX_IMAGE}, command: sleep 300, stop_grace_period: 0s, user: "7" }
  db: { image: ${BUSYBOX_IMAGE}, command: sleep 300 }
  job:
    image: ${BUSYBOX_IMAGE}
    depends_on: [db]
    ports: ["127.0.0.1:8080:80"]
    tty: true
    networks: [default, jobs]
    volumes: ["cache:/cache"]
    environment: { DB_PASSWORD: hunter2-in-a-service }
networks: { jobs: {} }
volumes: { cache: {} }
`;
const ONLY = ['run', '--only', 'resources.workload,identity.user', '--'];

/** Compose as a plugin of the client. */
function withPlugin() {
  const folder = scratchFolder();
  mkdirSync(join(folder, 'cli-plugins'));
  symlinkSync(findProgram('docker-compose'), join(folder, 'cli-plugins/docker-compose'));
  return { DOCKER_CONFIG: folder };
}

async function runningProject() {
  const cwd = scratchFolder({ 'compose.yaml': PROJECT });
  await execa('docker-compose', ['up', '--detach', 'web'], { cwd });
  onTestFinished(async () => void (await execa('docker-compose', ['-p', 'shop', 'down', '--volumes'], { cwd: '/' })));
  return cwd;
}

const holdings = () =>
  Promise.all([
    docker('ps', '--all', '--format={{.ID}} {{.State}}'),
    docker('network', 'ls', '--quiet'),
    docker('volume', 'ls', '--quiet'),
  ]);

test('a service runs beside its running project, which stays as it was', async () => {
  const cwd = await runningProject();
  const [before, since] = [await holdings(), String(Date.now() / 1000)];
  const line = 'docker compose -f compose.yaml run -it --service-ports --use-aliases --remove-orphans job sh';
  const { ids, report, stdout } = await sandproof([...ONLY, line], { cwd, env: withPlugin() });
  expect([ids('pass'), ids('fail')], stdout).toEqual([['resources.workload'], ['identity.user']]);
  expect(report.configuration.accepted).toMatchObject({ Binds: ['shop_cache:/cache:rw'] });
  expect(report.configuration.accepted).not.toHaveProperty('PortBindings');
  expect(JSON.stringify(report)).not.toContain('hunter2');
  expect(await holdings()).toEqual(before);
  const events = await docker('events', '--since', since, '--until', String(Date.now() / 1000));
  expect(events).toMatch(/network create .*shop_jobs/);
  expect(events).not.toMatch(/shop-(db|web)/);

  const entered = await sandproof([...ONLY, 'docker-compose exec web sh'], { cwd });
  expect(entered.report.configuration.accepted, entered.stdout).toMatchObject({ User: '7' });
  expect(await holdings()).toEqual(before);

  const file = join(cwd, 'compose.yaml');
  writeFileSync(file, readFileSync(file, 'utf8').replace('{ jobs: {} }', '{ jobs: {}, default: { internal: true } }'));
  const drifted = await sandproof([...ONLY, 'docker-compose run job'], { cwd });
  expect(drifted.report.sandbox.problem).toContain("would replace the project's network shop_default");
  expect(await holdings()).toEqual(before);
});

test.each(['SIGINT', 'SIGKILL'] as const)('after %s, the networks that the run caused are gone', async (signal) => {
  const files = { 'compose.yaml': PROJECT };
  const [containers, networks, volumes] = await holdings();
  const args = ['run', '--only', 'identity,lifecycle.exit-status', '--', 'docker-compose run job'];
  await interrupt(args, { files }, signal, () => docker('ps', '--quiet'));
  if (signal === 'SIGKILL') {
    expect((await sandproof(['clean'])).exitCode).toBe(0);
    // By then it could hold the user's data, so clean has left it.
    await docker('volume', 'rm', 'shop_cache');
  }
  expect(await holdings()).toEqual([containers, networks, volumes]);
});

test.each([
  ['docker-compose run nothing', 'no such service'],
  ['docker-compose exec db', 'cannot enter the service db: it is not running'],
])('%s says why it cannot', async (line, cause) => {
  const { report } = await sandproof([...ONLY, line], { files: { 'compose.yaml': PROJECT } });
  expect(report.sandbox.problem).toContain(cause);
});

test('the recipe fails no check, and keeps its fingerprint', { timeout: 600_000 }, async () => {
  const options = { files: asFiles(recipe('compose')), env: { ...withPlugin(), JOB_IMAGE: BUSYBOX_IMAGE } };
  const { troubles, ids, report } = await sandproof(['run'], options);
  expect(troubles()).toEqual([]);
  expect(ids('pass').length).toBeGreaterThanOrEqual(36);
  const again = await sandproof(['run', '--only', 'identity.user'], options);
  expect(again.report.configuration.fingerprint).toBe(report.configuration.fingerprint);
});
