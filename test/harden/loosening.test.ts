// harden makes nothing weaker, and writes only a result that it has proved.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { BLIND, FAR, far, useFarEngine } from '../engines/far.ts';
import { PODMAN, usePodman } from '../engines/podman.ts';
import { docker } from '../engines/support.ts';
import { standInEngine } from '../faults/stand-in-engine.ts';
import { contract, hardened, JAIL, removeAfterwards } from '../harm/support.ts';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { finish, sandproof, scratchFolder, start } from '../support/sandproof.ts';
import { expectSettled, hardening, laidOut, QUICK } from './support.ts';

usePodman();

test.each([
  ['a folder', (top) => hardened('-v', `${top}/repo:/repo:ro`, '-v', `${top}/empty:/repo/secrets:ro`)],
  ['a file', (top) => hardened('-v', `${top}/repo:/repo:ro`, '-v', `${top}/blank:/repo/secrets/key:ro`)],
  ['bubblewrap', (top) => [...JAIL, '--ro-bind', `${top}/repo`, '/repo', '--ro-bind', `${top}/empty`, '/repo/secrets']],
])('a cover stays, and is named: %s', async (_, line) => {
  const top = laidOut({ 'repo/code': 'code', 'repo/secrets/key': 'hidden', 'empty/': '', blank: '' });
  const run = await hardening(
    ['cat /repo/code'],
    line(top),
    { files: contract({ contract: { mounts: [`${top}/repo`] } }) },
    QUICK,
  );
  expect(run.stdout, run.said).toMatch(/LEFT OUT .*without .*secrets.*hides a part\s+of\s+the\s+mount\s+at\s+\/repo/s);
  expect((await run.job('cat /repo/code /repo/secrets/key')).stdout).toBe('code');
});

test("a cover inside the host's whole root still holds once that is narrowed", async () => {
  const line = 'bwrap --ro-bind / / --tmpfs /usr/lib/apt --remount-ro /usr/lib/apt'.split(' ');
  const run = await hardening(['true'], line, {}, QUICK);
  expect([run.exitCode, run.read('command').includes('--ro-bind / /')], run.said).toEqual([0, false]);
  expect((await run.job('find /lib/apt /usr/lib/apt')).stdout).toBe('/lib/apt\n/usr/lib/apt');
});

test("a cover over an image's files stays, and one goes with the mount that it covered", async () => {
  const top = laidOut({ 'repo/secrets/key': 'hidden', 'empty/': '' });
  await docker('run', '--name=keyed', BUSYBOX_IMAGE, 'sh', '-c', 'mkdir /keys && echo hidden >/keys/key');
  const image = removeAfterwards('image', await docker('commit', 'keyed'));
  await docker('rm', 'keyed');
  const mounts = ['empty:/keys:ro', 'repo:/repo:ro', 'empty:/repo/secrets:ro'].map((one) => `--volume=${top}/${one}`);
  const run = await hardening([], [...hardened(...mounts).slice(0, -1), image], {}, QUICK);
  expect(run.stdout, run.said).toMatch(/LEFT OUT .*\/keys hides\s+files\s+of\s+the\s+image/s);
  expect(run.read('command')).not.toContain('/repo');
  expect((await run.job('ls /keys')).stdout).toBe('');
});

test("a root that is held to files' modes does not become their owner", async () => {
  const top = laidOut({ 'ws/private/key': 'hidden' });
  execSync('chown -R 1000:0 ws && chmod 770 ws && chmod 700 ws/private', { cwd: top });
  const files = contract({ contract: { mounts: [top] } });
  const run = await hardening(['touch /ws/result'], hardened('--user=0', '-v', `${top}/ws:/ws`), { files }, QUICK);
  expect((await run.job('cat /ws/private/key')).stderr, run.said).toContain('Permission denied');
});

test.each([
  ['docker', (cwd) => hardened('--user=0', '-v', `${cwd}:/w`)],
  ['bubblewrap', (cwd) => [...JAIL, '--bind', cwd, '/w']],
])('on %s, no job can change what harden has written into its mount', async (_, line) => {
  const cwd = scratchFolder(contract({ contract: { mounts: ['.'] } }));
  const run = await hardening(['touch /w/result'], line(cwd), { cwd }, QUICK);
  expect(run.exitCode, run.said).toBe(0);
  expect((await run.job('touch /w/hardened/new')).stderr).toContain('Read-only');
  expect((await run.gate()).exitCode).toBe(0);
  await expectSettled(run, 'quick');
  const deeper = await hardening(['touch /w/other'], line(cwd), { cwd }, [...QUICK, '--out', 'a/b']);
  expect([deeper.exitCode, deeper.stderr]).toEqual([2, expect.stringContaining('a job could change the new command')]);
});

const OWN_PROFILE = JSON.stringify({
  defaultAction: 'SCMP_ACT_ALLOW',
  syscalls: [
    { names: ['mkdir', 'mkdirat'], action: 'SCMP_ACT_ALLOW' },
    { names: ['symlink', 'symlinkat'], action: 'SCMP_ACT_ERRNO' },
  ],
});

test("Podman's own profile is not replaced", async () => {
  const folder = scratchFolder({ 'own.json': OWN_PROFILE });
  execSync(`printf '[containers]\\nseccomp_profile = "%s"\\n' ${folder}/own.json >containers.conf`, { cwd: folder });
  const env = { CONTAINERS_CONF: join(folder, 'containers.conf') };
  const run = await hardening([], [...PODMAN, 'run', '--rm', '--network=none', BUSYBOX_IMAGE], { env }, QUICK);
  expect(run.read('command'), run.said).not.toContain('seccomp.json');
  expect((await run.job('ln -s a /tmp/b')).stderr).toContain('not permitted');
});

describe('a daemon on another host, with a profile of its own', () => {
  useFarEngine(OWN_PROFILE);
  const line = (...flags) => hardened(...flags).toSpliced(1, 0, '--host', FAR);

  test('keeps that profile', async () => {
    const run = await hardening([], line(), { prefix: BLIND }, QUICK);
    expect(run.stdout, run.said).toMatch(/LEFT OUT .*a\s+seccomp\s+profile\s+of\s+its\s+own/s);
    expect((await run.job('ln -s a /tmp/b')).stderr).toContain('not permitted');
  });

  test('runs no job on data that cannot be copied from here', async () => {
    const run = await hardening(['touch /data/made'], line('--user=0', '-v', 'kept:/data'), { prefix: BLIND }, QUICK);
    expect([run.exitCode, run.stderr]).toEqual([2, expect.stringContaining('on another machine')]);
    expect(await far('run', '--rm', '--network=none', '-v', 'kept:/data', BUSYBOX_IMAGE, 'ls', '/data')).toBe('');
  });
});

test.each([
  ['is restarted during a job', 'the jobs with', true],
  ['stops during the last suite', 'the result', false],
  ['is restarted as the files are written', 'the written command', true],
])('an engine that %s gives exit 3, and the folder stays as it was', async (_, stage, comesBack) => {
  const engine = await standInEngine();
  const options = { cwd: scratchFolder(), env: { DOCKER_HOST: engine.host } };
  if (stage === 'the written command') await hardening([], hardened('--hostname=earlier'), options, QUICK);
  const contents = () => execSync('find . -type f -exec cksum {} + | sort', { cwd: options.cwd, encoding: 'utf8' });
  const before = contents();
  const running = start(['harden', '--try', 'sleep 1', ...QUICK, '--', ...hardened()], options);
  await new Promise((resolve) =>
    running.child.stderr.on('data', (text) => String(text).includes(stage) && resolve(null)),
  );
  engine.stop();
  if (comesBack) await engine.start();
  const { exitCode, stdout, stderr } = await finish(running);
  expect([exitCode, stdout, contents()], stderr).toEqual([3, '', before]);
  expect(stderr).toContain('the engine stopped answering during the run, so nothing was written');
  if (!comesBack) await engine.start();
  expect((await sandproof(['clean'])).exitCode).toBe(0);
});

const SERVICE = `services:\n  job:\n    image: ${BUSYBOX_IMAGE}\n    network_mode: none\n`;
const STRICTER = 'services:\n  job:\n    cap_drop: [ALL]\n    hostname: stricter\n';

test.each([
  ['an override with the older name', { 'docker-compose.override.yml': STRICTER }],
  ['COMPOSE_FILE in .env', { 'more.yaml': STRICTER, '.env': 'COMPOSE_FILE=compose.yaml:more.yaml\n' }],
  [
    'another separator',
    { 'more.yaml': STRICTER, '.env': 'COMPOSE_PATH_SEPARATOR=+\nCOMPOSE_FILE=compose.yaml+more.yaml\n' },
  ],
])(
  'every Compose file stays: %s',
  async (_, more) => {
    const files = { 'compose.yaml': SERVICE, ...more };
    const run = await hardening([], ['docker-compose', 'run', '--rm', 'job'], { files }, QUICK);
    const { stdout } = await run.job(`sh -c 'hostname; grep CapBnd /proc/self/status'`);
    expect(stdout, run.said).toBe('stricter\nCapBnd:\t0000000000000000');
    expect(parse(run.read('compose.override.yaml')).services.job.read_only).toBe(true);
  },
  300_000,
);

test.each([
  ['a limit on CPU', { deploy: { resources: { limits: { cpus: '0.5' } } } }],
  ['limits in both places', { mem_limit: '8g', deploy: { resources: { limits: { memory: '8g', pids: 30000 } } } }],
])(
  'a Compose service with %s under deploy gets its limits there too',
  async (_, more) => {
    const service = { image: BUSYBOX_IMAGE, network_mode: 'none', ...more };
    const limits = { processes: 64, memory: '128MiB' };
    const except = Object.fromEntries(
      ['resources.deadline', 'lifecycle', 'tenancy'].map((id) => [id, 'not tested here']),
    );
    const files = {
      'compose.yaml': JSON.stringify({ services: { job: service } }),
      ...contract({ contract: { limits, except } }),
    };
    const run = await hardening([], ['docker-compose', 'run', '--rm', 'job'], { files }, ['--suite', 'core']);
    const { inventory } = JSON.parse(run.read('report.json'));
    expect(inventory.limits, run.said).toMatchObject({ processes: 64, memory: 128 * 2 ** 20 });
  },
  400_000,
);

test('two runs with one folder: the second is refused, and the first writes all', async () => {
  const cwd = scratchFolder();
  const runs = await Promise.all(
    ['one', 'two'].map((name) => hardening([], hardened(`--hostname=${name}`), { cwd }, QUICK)),
  );
  const [done, refused] = runs.toSorted((a, b) => a.exitCode - b.exitCode);
  expect([done.exitCode, refused.exitCode, refused.stderr], done.said).toEqual([
    0,
    2,
    expect.stringContaining('another harden'),
  ]);
  const name = runs[0] === done ? 'one' : 'two';
  for (const file of ['command', 'sandproof.yaml']) expect(done.read(file)).toContain(`--hostname=${name}`);
});

test('the printed gate works, a log shows progress, and the files that repeat commands are private', async () => {
  const files = contract({ supervisor: { cleanup: 'true --token hunter2-in-a-hook' } });
  const run = await hardening(['true'], ['docker', 'run', '--rm', BUSYBOX_IMAGE], { files }, QUICK);
  expect(run.stderr).toMatch(/\d+ s {2}the jobs as they are\n.*\d+ s {2}the result\n/s);
  const gate = await run.gate();
  expect([gate.exitCode, gate.stdout]).toEqual([0, expect.stringContaining('The gate passes: no drift')]);
  for (const name of ['command', 'sandproof.yaml'])
    expect(statSync(join(run.cwd, 'hardened', name)).mode & 0o777).toBe(0o600);
  for (const name of ['report.json', 'baseline.json', 'report.html']) expect(run.read(name)).not.toContain('hunter2');
  expect(run.read('command')).toContain('--cap-drop=ALL');
});
