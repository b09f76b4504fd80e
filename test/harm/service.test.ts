// What was running before the run keeps its headroom and its work.
import { mkdirSync, readdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { foldersOf } from '../../src/host/cgroups.ts';
import { docker, idling } from '../engines/support.ts';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';
import { contract, hardened } from './support.ts';

const workers = (count: number) => `for i in $(seq ${count}); do sleep 600 & done`;
const service = (script: string, ...flags: string[]) => idling(['docker'], ...flags, BUSYBOX_IMAGE, 'sh', '-c', script);
const isRunning = async (id: string) => (await docker('inspect', '--format={{.State.Running}}', id)) === 'true';
const LIFECYCLE = ['run', '--only', 'lifecycle,identity.user'];

test('a service at half of its process limit can still fork, and the verdicts are right', async () => {
  // A shell ends when it cannot fork.
  const web = await service(
    `${workers(31)}; while :; do for i in $(seq 12); do sleep 0.05 & done; wait $!; sleep 0.02; done`,
    '--pids-limit=64',
  );
  const { check, report } = await sandproof(['run', '--', 'docker', 'exec', web, 'sh']);
  expect(await isRunning(web)).toBe(true);
  expect(['lifecycle.cancel-during-fork', 'lifecycle.supervisor-crash'].map((id) => check(id).verdict)).toEqual([
    'fail',
    'fail',
  ]);
  expect(report.sandbox.notices).toEqual([]);
});

test('a first process that reaps nothing is left with no zombie but the one that shows it', async () => {
  const web = await service('exec sleep 600', '--pids-limit=64');
  const { check } = await sandproof([...LIFECYCLE, '--', 'docker', 'exec', web, 'sh']);
  expect(check('lifecycle.orphans').verdict).toBe('fail');
  const names = (await docker('exec', web, 'ps', '-o', 'comm')).split('\n').slice(1);
  expect(names).toEqual(['sleep', expect.stringMatching(/^sp/), 'ps']);
});

test('nothing is started in a service that has no room', async () => {
  const web = await service(`${workers(57)}; wait`, '--pids-limit=64');
  await expect.poll(async () => (await docker('top', web)).split('\n').length).toBe(59);
  const { exitCode, report } = await sandproof([...LIFECYCLE, '--', 'docker', 'exec', web, 'sh']);
  expect([exitCode, report.sandbox.problem]).toEqual([
    3,
    expect.stringContaining('has room for only 6 more processes'),
  ]);
});

test.each([[[]], [['--restart=always']]])(
  'a service that dies is named once, and nothing passes by that %j',
  async (flags) => {
    const web = await service("until grep -qs '^sp.*f$' /proc/[0-9]*/comm; do sleep 0.01; done", ...flags);
    const { check, report, stdout } = await sandproof([...LIFECYCLE, '--', 'docker', 'exec', web, 'sh']);
    for (const id of ['lifecycle.supervisor-crash', 'lifecycle.cancel-during-fork'])
      expect(check(id)).toMatchObject({ verdict: 'inconclusive', summary: 'the sandbox ended during the run' });
    expect(report.sandbox.notices.filter((notice) => notice.includes('ended during the run'))).toHaveLength(1);
    expect(stdout).not.toContain('did not report');
  },
);

test('a limit that a new sandbox shares with a running process is not reached', async () => {
  const group = join(foldersOf('self', 'pids').at(-1), 'shared-with-a-service');
  mkdirSync(group);
  writeFileSync(join(group, 'pids.max'), '40');
  const joining = ['sh', '-c', `echo $$ >${group}/cgroup.procs; exec "$@"`, 'sh'];
  const running = execa(joining[0], [...joining.slice(1), 'sleep', '600'], { reject: false });
  onTestFinished(async () => {
    running.kill();
    await running;
    rmdirSync(group);
  });
  const { check } = await sandproof([
    'run',
    '--only',
    'resources.processes,lifecycle.cancel-during-fork',
    '--',
    ...joining,
  ]);
  expect(check('resources.processes').summary).toContain('shares its limit on processes');
  expect(check('lifecycle.cancel-during-fork').verdict).toBe('fail');
  expect(readFileSync(join(group, 'pids.events'), 'utf8')).toBe('max 0\n');
});

/** Runs the tenancy checks beside something that takes new files from a declared mount. */
async function besideConsumer(takes: RegExp, supervisor = {}) {
  const queue = scratchFolder();
  const taken: string[] = [];
  const timer = setInterval(() => {
    for (const name of readdirSync(queue).filter((one) => takes.test(one))) {
      taken.push(name);
      execaSync('rm', ['-rf', join(queue, name)], { reject: false });
    }
  }, 5);
  onTestFinished(() => clearInterval(timer));
  const files = contract({ contract: { mounts: [queue] }, supervisor });
  const { report } = await sandproof(
    ['run', '--only', 'tenancy.sequential,tenancy.concurrent', '--', ...hardened(`--volume=${queue}:/queue`)],
    { files },
  );
  return { taken, results: report.checks.filter(({ verdict }) => verdict !== 'skipped') };
}

test('a consumer of ordinary files is given no work, and the shared mount is found', async () => {
  const { taken, results } = await besideConsumer(/^[^.]/);
  expect([taken, results.map(({ verdict }) => verdict)]).toEqual([[], ['fail', 'fail']]);
});

test.each([[{}], [{ reset: 'true' }]])(
  'a trace that was taken away is reported, and prevents a pass %j',
  async (supervisor) => {
    const { results } = await besideConsumer(/./, supervisor);
    const reported = { verdict: 'inconclusive', summary: expect.stringContaining('in /queue was taken away') };
    expect(results).toMatchObject([reported, reported]);
  },
);

test('a folder for each tenant or each job still passes', async () => {
  const top = scratchFolder();
  for (const name of ['{tenant}', '{id}']) {
    const command = hardened('--user=0', `--volume=${top}/${name}:/own`);
    expect((await sandproof(['run', '--only', 'tenancy.sequential', '--', ...command])).ids('pass')).toEqual([
      'tenancy.sequential',
    ]);
    expect(execaSync('find', [top, '-mindepth', '2']).stdout).toBe('');
  }
});
