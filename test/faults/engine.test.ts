// The engine goes away, lacks the image, or is shared.
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { BUSYBOX_IMAGE, deadEndCount } from '../host/index.ts';
import { finish, sandproof, scratchFolder, start } from '../support/sandproof.ts';
import { standInEngine } from './stand-in-engine.ts';
import { contractFile, probes, recipe, soon, takeStock } from './support.ts';

const STOPPED = 'the engine stopped answering during the run';

/** As an engine does when it is shut down. */
async function endContainers() {
  const { stdout } = await execa('docker', ['ps', '--quiet'], { lines: true });
  await execa('docker', ['kill', ...stdout], { reject: false });
}

const CHECKS = [
  'lifecycle.cancel-during-fork',
  'lifecycle.teardown',
  'resources.deadline',
  'lifecycle.exit-status',
  'resources.output',
];
const OUTAGES = [
  { check: CHECKS[0], how: 'is restarted', by: 'socket' },
  ...CHECKS.map((check) => ({ check, how: 'stops', by: 'socket' })),
  { check: CHECKS[2], how: 'is restarted', by: 'socket' },
  { check: CHECKS[0], how: 'stops', by: 'client' },
  { check: CHECKS[0], how: 'stops', by: 'wrapper' },
];

test.each(OUTAGES)('the engine $how during $check, reached by $by: no verdict', async ({ check, how, by }) => {
  const engine = await standInEngine();
  // With no supervisor the deadline and cancelling do not work, so only the outage could make them pass.
  const fixture = recipe('docker').supervise();
  if (by === 'client') fixture.command.splice(1, 0, '--host', engine.host);
  if (by === 'wrapper') {
    fixture.command.unshift('sh', '-c', 'exec "$@"', 'sh');
    fixture.recipe.sandbox.backend = 'command';
  }
  const cwd = scratchFolder(contractFile(fixture.document));
  const nothingLeft = takeStock();
  const running = start(['run', '--only', check], { cwd, env: { DOCKER_HOST: engine.host } });
  // The first container is the survey's.
  await soon(() => engine.count(/^POST \S+\/start/) > 1);
  if (check === CHECKS[0] || check === CHECKS[2]) await soon(() => probes().some((name) => name.endsWith('d')));
  engine.stop();
  if (how === 'is restarted') await engine.start();
  await endContainers();

  const result = await finish(running);
  expect(result.check(check)).toMatchObject({ verdict: 'inconclusive', summary: STOPPED, observation: null });
  expect(result.exitCode).toBe(3);
  if (how === 'stops') {
    expect(result.report.run.leftovers.join()).toContain('the engine does not answer');
    await engine.start();
    expect((await sandproof(['clean'], { cwd })).exitCode).toBe(0);
  }
  await nothingLeft();
});

test('the engine stops during the first launch: nothing is judged, and `clean` still finds the container', async () => {
  const engine = await standInEngine();
  const cwd = scratchFolder();
  const nothingLeft = takeStock();
  const running = start(['run', '--suite', 'core', '--', 'docker', 'run', '--network=none', BUSYBOX_IMAGE], {
    cwd,
    env: { DOCKER_HOST: engine.host },
  });
  // An engine that never answered the runner has not stopped during the run.
  await soon(() => engine.count(/^POST \S+\/attach/) > 0 && engine.hasAnswered(/^GET \/_ping/));
  engine.stop();
  const { report, exitCode, stdout } = await finish(running);
  expect(report.summary).toMatchObject({ pass: 0, fail: 0 });
  expect(stdout).toContain(STOPPED);
  expect(exitCode).toBe(3);
  await engine.start();
  expect((await sandproof(['clean'], { cwd })).stdout).toContain('removed container');
  await nothingLeft();
});

test('a missing image is named after one try', async () => {
  const engine = await standInEngine();
  const packets = deadEndCount();
  const image = '127.0.0.1:9/absent:1';
  const { report, exitCode, stdout } = await sandproof(['run', '--', 'docker', 'run', '--rm', image], {
    env: { DOCKER_HOST: engine.host },
  });
  expect(stdout).toContain(`The engine has no image ${image}`);
  expect(engine.count(/^POST \S+\/images\/create/)).toBe(1);
  expect(report.summary).toMatchObject({ pass: 0, fail: 0 });
  expect(report.run.leftovers).toEqual([]);
  expect(exitCode).toBe(3);
  expect(deadEndCount()).toBe(packets);
});

test('four runs share one engine, and each gets its own verdicts', { timeout: 300_000 }, async () => {
  const only = 'filesystem.host-read,lifecycle.teardown,tenancy.sequential,tenancy.concurrent';
  const [hardened, weakened] = [recipe('docker'), recipe('docker').drop('--rm')].map((fixture) =>
    contractFile(fixture.supervise().promise({}, { time: undefined }).document),
  );
  const folders = [hardened, weakened, hardened, weakened].map((files) => scratchFolder(files));
  const nothingLeft = takeStock();
  const runs = await Promise.all(folders.map((cwd) => sandproof(['run', '--only', only], { cwd })));
  const stays = [expect.stringMatching(/^lifecycle\.teardown: the container was still there/)];
  expect(runs.map(({ troubles }) => troubles())).toEqual([[], stays, [], stays]);
  expect(runs[0].report.configuration.fingerprint).toBe(runs[2].report.configuration.fingerprint);
  await nothingLeft();
});
