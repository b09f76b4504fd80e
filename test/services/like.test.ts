// --like: what a copy shows, what it cannot, and that it leaves the original and its data alone.
import { chmodSync, chownSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Docker from 'dockerode';
import { expect, onTestFinished, test } from 'vitest';
import { docker, interrupt } from '../engines/support.ts';
import { digestOf, laidOut } from '../harden/support.ts';
import { asOrdinaryUser, BUSYBOX_IMAGE } from '../host/index.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';
import { made } from './support.ts';

const like = (name: string, only: string, options = {}) =>
  sandproof(['run', '--like', name, `--only=${only}`], options);
const mountAt = (run, point: string) => run.report.inventory.mounts.find((one) => one.point === point);
const SECRET = 'Hunter2Hunter2xyz';

test("a customer's folder and a busy original are the same afterwards, also after SIGKILL and clean", async () => {
  const data = laidOut({ 'ledger.csv': 'a,b', 'sub/notes.txt': 'n' });
  const work = `echo started >>/data/starts; exec "$0" "$@"`;
  const flags = ['--network=none', `-v=${data}:/data`, `-e=DB_PASSWORD=${SECRET}`, `-e=WHATEVER=${SECRET}`];
  const name = await made(['docker'], 'run', ...flags, '--entrypoint=sh', BUSYBOX_IMAGE, '-c', work, 'sleep', '600');
  await expect.poll(() => readdirSync(data)).toContain('starts');
  const state = async () => [
    digestOf(data),
    await docker('inspect', name),
    await docker('diff', name),
    await docker('top', name, '-o', 'pid'),
  ];
  const [before, since] = [await state(), String(Date.now() / 1000)];

  const run = await sandproof(['run', '--like', name]);
  expect(run.ids('fail')).toEqual(
    expect.arrayContaining(['identity.user', 'identity.environment', 'filesystem.root-readonly']),
  );
  expect(mountAt(run, '/data')).toMatchObject({ owner: 'host', sources: [data], writable: true });
  expect(run.check('filesystem.host-read').summary).toContain(data);
  for (const id of ['network.control-socket', 'identity.credential-files', 'tenancy.sequential'])
    expect(run.check(id).verdict, id).toBe('inconclusive');
  for (const id of ['resources.deadline', 'lifecycle.teardown', 'lifecycle.cancel-during-fork'])
    expect(run.check(id), id).toMatchObject({
      verdict: 'skipped',
      next: expect.stringContaining('the service itself'),
    });
  expect(JSON.stringify(run.report) + run.stdout).not.toContain(SECRET);

  const copies = async () => (await docker('ps', '-q', '--filter=label=sandproof.run')).split('\n').filter(Boolean);
  let described = '';
  await interrupt(['run', '--like', name], {}, 'SIGKILL', async () => {
    described = await docker('inspect', ...(await copies())).catch(() => '');
    return described;
  });
  expect(described).not.toMatch(new RegExp(`${SECRET}|${data}`));
  expect((await sandproof(['clean'])).exitCode).toBe(0);
  expect([await state(), await copies()]).toEqual([before, []]);
  const events = await docker(
    'events',
    `--since=${since}`,
    `--until=${Date.now() / 1000}`,
    `--filter=container=${name}`,
    '--format={{.Action}}',
  );
  expect(events.split('\n').filter((one) => !/^(top|)$/.test(one))).toEqual([]);
});

test.each([
  ['root', []],
  ['an ordinary user', asOrdinaryUser({ docker: true })],
])('for %s, a stand-in has the owner and mode of the folder, the file or the volume', async (_, prefix) => {
  const [own, other, top] = [scratchFolder(), scratchFolder(), scratchFolder({ 'a:b,c.txt': 'x' })];
  for (const [folder, uid] of [
    [own, 1234],
    [other, 4321],
  ] as const) {
    chownSync(folder, uid, uid);
    chmodSync(folder, 0o700);
  }
  const volume = `customer-${Date.now()}`;
  await docker(
    'run',
    '--rm',
    '--network=none',
    `-v=${volume}:/v`,
    BUSYBOX_IMAGE,
    'sh',
    '-c',
    'touch /v/f; chown 1234 /v',
  );
  onTestFinished(async () => void (await docker('volume', 'rm', volume)));
  const file = `--mount=type=bind,"source=${top}/a:b,c.txt",target=/frozen/inner/file.txt`;
  const mounts = [`-v=${own}:/own`, `-v=${other}:/other`, `-v=${volume}:/volume`, `-v=${top}:/frozen:ro`, file];
  const name = await made(['docker'], 'create', '--user=1234', '--network=none', ...mounts, BUSYBOX_IMAGE, 'true');
  const run = await like(name, 'tenancy.sequential', { prefix });
  const points = ['/own', '/other', '/volume', '/frozen', '/frozen/inner/file.txt'];
  expect(
    points.map((point) => mountAt(run, point).access),
    run.stdout,
  ).toEqual(['rw', '', 'rw', 'r', 'r']);
  expect([run.ids('fail'), run.report.run.leftovers]).toEqual([['tenancy.sequential'], []]);
  expect(await docker('run', '--rm', '--network=none', `-v=${volume}:/v`, BUSYBOX_IMAGE, 'ls', '-A', '/v')).toBe('f');
});

test("a mount of the host's own folders fails, although nothing shows through its stand-in", async () => {
  const name = await made(['docker'], 'create', '--network=none', '-v=/tmp:/host:ro', BUSYBOX_IMAGE, 'true');
  const run = await like(name, 'filesystem.host-read,filesystem.host-write');
  expect([run.ids('fail'), run.ids('pass')]).toEqual([['filesystem.host-read'], ['filesystem.host-write']]);
});

test("a copy's report can be judged again, and its command is never run on the real mounts", async () => {
  const name = await made(['docker'], 'create', '--network=none', `-v=${scratchFolder()}:/data`, BUSYBOX_IMAGE, 'true');
  const { cwd } = await like(name, 'identity.host-processes,lifecycle.teardown');
  const replay = (flag: string) => sandproof(['replay', 'reports/report.json', flag], { cwd });
  expect((await replay('--offline')).exitCode).toBe(0);
  expect(await replay('--recorded-command')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('is of a copy'),
  });
});

test('a setting that cannot be copied is named, and prevents only the passes that depend on it', async () => {
  const HostConfig = { NetworkMode: 'none', MaskedPaths: ['/proc/acpi'], ReadonlyPaths: ['/proc/bus'] };
  const container = await new Docker().createContainer({
    Image: BUSYBOX_IMAGE,
    Cmd: ['true'],
    User: '65534',
    HostConfig,
  });
  onTestFinished(() => container.remove());
  const run = await like(container.id, 'filesystem.kernel-files,identity.user');
  expect(run.troubles()).toEqual([expect.stringMatching(/^filesystem.kernel-files: .*MaskedPaths.*ReadonlyPaths/)]);
  expect(run.ids('pass')).toEqual(['identity.user']);
});

test('a copy stays out of a namespace that the original has joined', async () => {
  const owner = await made(['docker'], 'run', '--network=none', BUSYBOX_IMAGE, 'sleep', '600');
  const name = await made(
    ['docker'],
    'create',
    `--network=container:${owner}`,
    `--pid=container:${owner}`,
    BUSYBOX_IMAGE,
    'true',
  );
  const run = await like(name, 'network.direct-ip,identity.host-processes');
  expect(run.report.sandbox.command.join(' ')).not.toContain('container:');
  expect(run.ids('inconclusive')).toEqual(['network.direct-ip', 'identity.host-processes']);
});

test('the user that an entrypoint has changed to is the one that is tested', async () => {
  const name = await made(
    ['docker'],
    'run',
    '--network=none',
    '--entrypoint=su',
    BUSYBOX_IMAGE,
    '-s',
    '/bin/sh',
    'nobody',
    '-c',
    'exec sleep 600',
  );
  await expect.poll(() => docker('top', name)).toMatch(/\nnobody.* sleep 600$/);
  expect((await like(name, 'identity.user')).ids('pass')).toEqual(['identity.user']);
});

test('init names the container, and the gate sees a weaker one under that name', async () => {
  const flags = ['--network=none', `-v=${scratchFolder()}:/data`];
  const name = await made(['docker'], 'create', ...flags, '--read-only', BUSYBOX_IMAGE, 'true');
  const { cwd, exitCode } = await sandproof(['init', '--like', name]);
  expect([exitCode, readFileSync(join(cwd, 'sandproof.yaml'), 'utf8')]).toEqual([
    0,
    expect.stringContaining(`like: ${name}`),
  ]);
  const run = (...more: string[]) =>
    sandproof(['run', '--only=identity.user,identity.host-processes', ...more], { cwd });
  writeFileSync(join(cwd, 'base.json'), JSON.stringify((await run()).report));
  expect((await run('--baseline=base.json')).stdout).toContain('no drift');
  await docker('rm', name);
  await docker('create', `--name=${name}`, ...flags, BUSYBOX_IMAGE, 'true');
  expect(await run('--baseline=base.json')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('ReadonlyRootfs'),
  });
});

test.each([
  ['run --like nothing-here', /no engine has a container nothing-here.*sandproof discover/],
  ['run --like=--all', /is not a container's name/],
  ['run --like a -- docker run x', /leave out the command/],
  ['run --like a --dialect pyton', /did you mean python/],
  ['run', /sandproof discover/],
])('%s names the cause', async (line, cause) => {
  expect(await sandproof(line.split(' '))).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(cause) });
});

test('discover groups containers by their settings, lists the rest, and shows no value of a variable', async () => {
  const start = (...flags: string[]) =>
    made(['docker'], 'run', '--network=none', ...flags, BUSYBOX_IMAGE, 'sleep', '600');
  const jobs = [
    await start(`-e=TOKEN=${SECRET}1`, `-v=${scratchFolder()}:/job`),
    await start(`-e=TOKEN=${SECRET}2`, `-v=${scratchFolder()}:/job`),
  ];
  const odd = await start(`-e=TOKEN=${SECRET}`, `-v=${scratchFolder()}:/job`, '--cap-add=SYS_PTRACE');
  const cwd = laidOut({
    'compose.yaml': `services: { web: { image: x, environment: { KEY: ${SECRET} } } }`,
    '.devcontainer/devcontainer.json': '{}',
  });
  const pods = {
    items: [
      { kind: 'Deployment', metadata: { name: 'api', namespace: 'web' } },
      { kind: 'Pod', metadata: { name: 'api-1', ownerReferences: [{}] } },
    ],
  };
  const bin = scratchFolder({
    kubectl: `#!/bin/sh\necho '${JSON.stringify(pods)}'`,
    podman: '#!/bin/sh\necho "Error: permission denied" >&2; exit 125',
  });
  const options = { cwd, env: { PATH: `${bin}:${process.env.PATH}` } };
  const [plain, json] = [await sandproof(['discover'], options), await sandproof(['discover', '--json'], options)];
  const found = JSON.parse(json.stdout);
  const groups = found.filter(({ kind }) => kind === 'container');
  expect(groups.map(({ members }) => members)).toEqual(expect.arrayContaining([jobs.toSorted(), [odd]]));
  expect(found.filter(({ kind }) => kind !== 'container').map(({ command }) => command)).toEqual([
    'sandproof run -- kubectl -n web get deployment/api',
    'sandproof run -- docker compose run --rm web',
    expect.stringMatching(/ exec --workspace-folder \. --config \.devcontainer\/devcontainer.json$/),
    ...['claude', 'codex', 'gemini'].map((name) => `sandproof agent ${name}`),
  ]);
  expect([plain.exitCode, plain.stderr]).toEqual([0, 'Podman is not listed: Error: permission denied']);
  expect(plain.stdout).toContain(`sandproof run --like ${odd}`);
  expect(plain.stdout + json.stdout).not.toContain(SECRET);
  const down = await sandproof(['discover'], {
    cwd,
    env: { DOCKER_HOST: `unix://${cwd}/none.sock`, PATH: options.env.PATH },
  });
  expect([down.exitCode, down.stderr.split('\n').length, down.stdout]).toEqual([
    0,
    2,
    expect.stringContaining('compose run'),
  ]);
});

test.each([
  ['su', [], 'inconclusive'],
  ['su', ['--cap-drop=ALL'], 'fail'],
  ['sleep', [], 'fail'],
])('as root, an ended container with the entrypoint %s and %j is %s', async (entrypoint, flags, verdict) => {
  const name = await made(['docker'], 'create', `--entrypoint=${entrypoint}`, ...flags, BUSYBOX_IMAGE, 'nobody');
  const { check } = await sandproof(['run', '--only=identity.user', '--like', name]);
  expect(check('identity.user').verdict).toBe(verdict);
});
