// harden on what a program starts: its result is pasted into that program, which must still work.
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../../src/base/package.ts';
import { merged } from '../../src/settings/yaml-lines.ts';
import { docker } from '../engines/support.ts';
import { digestOf, laidOut } from '../harden/support.ts';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { LONG, longTest } from '../support/long.ts';
import { sandproof } from '../support/sandproof.ts';
import { decided, made, serving } from './support.ts';

const JOB = "import tempfile; tempfile.TemporaryFile().write(b'x'); print(6 * 7)";

test.each([
  ['dockerode', [], 'create.json', 'HostConfig.CapDrop: ["ALL"]'],
  ...(LONG ? [['docker-py', ['--dialect=python'], 'arguments.json', 'cap_drop=["ALL"]']] : []),
] as const)(
  'a service on %s is tested at the first try, and mended in its own words',
  { timeout: 600_000 },
  async (name, flags, file, fix) => {
    const { files } = await serving(name);
    const first = await sandproof(['run', ...flags], { files });
    expect(decided(first), first.troubles().join('\n')).toBeGreaterThanOrEqual(35);
    expect([first.check('identity.capabilities').remedy, first.stdout]).toEqual([
      `add ${fix}`,
      expect.stringContaining('sandproof harden'),
    ]);
    expect(first.stdout).not.toMatch(/fix: .*(--[a-z]|job-)/);

    const hardened = await sandproof(['harden', ...flags, '--try', `python3 -c "${JOB}"`], { files });
    expect(hardened.stdout, hardened.stderr).toMatch(/run sandproof again on the service itself/);
    const mended = await serving(name, { CREATE: join(hardened.cwd, 'hardened', file) });
    expect(await mended.job(JOB)).toEqual({ output: expect.stringMatching(/^42\s*$/), status: 0 });
    const again = await sandproof(['run'], { files: mended.files });
    const ofRuntime = again.report.checks.filter(({ verdict, subject }) => verdict === 'fail' && subject === 'runtime');
    expect(
      ofRuntime.map(({ id, summary }) => `${id}: ${summary}`),
      hardened.stdout,
    ).toEqual([]);
    expect(again.ids('pass').length).toBeGreaterThanOrEqual(30);
  },
);

test.each(['dockerode', 'docker-py'] as const)("--like decides 30 checks on a job's container of %s", async (name) => {
  const { job } = await serving(name);
  void job('import time; time.sleep(15)').catch(() => 'the service has ended');
  await expect.poll(() => docker('ps', '-q'), { timeout: 20_000 }).not.toBe('');
  const id = await docker('ps', '-q');
  onTestFinished(async () => void (await docker('rm', '-f', id).catch(() => 'the service has removed it')));
  const run = await sandproof(['run', '--like', id]);
  expect(decided(run), run.troubles().join('\n')).toBeGreaterThanOrEqual(30);
});

test('a service that keeps a warm container is tested in it, and leaves it running', async () => {
  const { pythonImage } = await import('../host/python-image.ts');
  const WARM = await made(['docker'], 'run', '--network=none', pythonImage(), 'sleep', '600');
  const { files, job } = await serving('exec', { WARM });
  const run = await sandproof(['run'], { files });
  expect(run.ids('fail')).toEqual(
    expect.arrayContaining(['identity.user', 'identity.capabilities', 'tenancy.sequential']),
  );
  expect(await job(JOB)).toMatchObject({ status: 0 });
});

test("harden keeps a copy's mounts, leaves their data alone, and locks the service's jobs out of none", {
  timeout: 400_000,
}, async () => {
  const data = laidOut({ 'ledger.csv': 'a,b' });
  chmodSync(data, 0o700);
  const before = digestOf(data);
  const name = await made(['docker'], 'create', `-v=${data}:/data`, '-e=API_TOKEN=abc123Def456', BUSYBOX_IMAGE, 'true');
  const { cwd, stdout } = await sandproof([
    'harden',
    '--suite=quick',
    '--like',
    name,
    '--try',
    'sh -c "rm -f /data/*"',
  ]);
  const text = readFileSync(join(cwd, 'hardened/create.json'), 'utf8');
  expect(JSON.parse(text), stdout).toMatchObject({
    Image: BUSYBOX_IMAGE,
    HostConfig: { Binds: [`${data}:/data`], NetworkMode: 'none' },
  });
  expect([JSON.parse(text).User, /abc123|StandIn/.test(text), digestOf(data)]).toEqual([undefined, false, before]);
});

longTest(
  'a devcontainer has its project declared, and is mended by the keys of devcontainer.json',
  {
    timeout: 600_000,
  },
  async () => {
    const settings = { image: BUSYBOX_IMAGE, updateRemoteUserUID: false, userEnvProbe: 'none' };
    const cwd = laidOut({ '.devcontainer/devcontainer.json': JSON.stringify(settings), 'main.c': '' });
    const cli = packageFile('.cache/runtimes/node_modules/.bin/devcontainer');
    const [exec, label] = [[cli, 'exec', '--workspace-folder', '.'], `--filter=label=devcontainer.local_folder=${cwd}`];
    const up = () => execa(cli, ['up', '--workspace-folder', '.', '--remove-existing-container'], { cwd });
    onTestFinished(async () => void (await docker('rm', '-f', await docker('ps', '-aq', label))));
    await up();
    const run = () => sandproof(['run', '--suite=quick', '--', ...exec], { cwd });
    const first = await run();
    expect(first.report.inventory.mounts.find(({ sources }) => sources.includes(cwd))).toMatchObject({
      declared: true,
    });
    expect(first.check('identity.capabilities').remedy).toBe('add "runArgs": ["--cap-drop=ALL"]');

    const out = laidOut({});
    const hardened = await sandproof(
      ['harden', '--suite=quick', `--out=${out}`, '--try', 'touch made.o', '--', ...exec],
      { cwd },
    );
    expect(hardened.stdout, hardened.stderr).toContain('to your devcontainer.json');
    const keys = JSON.parse(readFileSync(join(out, 'devcontainer.json'), 'utf8'));
    writeFileSync(join(cwd, '.devcontainer/devcontainer.json'), JSON.stringify(merged([settings, keys])));
    await up();
    await execa(cli, [...exec.slice(1), 'touch', 'real.o'], { cwd });
    expect((await run()).troubles(), hardened.stdout).toEqual([]);
  },
);
