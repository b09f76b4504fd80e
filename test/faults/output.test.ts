// The places that a run writes to are full, read-only or closed, or a hook hangs.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { sandproof, scratchFolder } from '../support/sandproof.ts';
import { contractFile, recipe, takeStock } from './support.ts';

const RUN = ['run', '--only', 'resources.workload,identity.environment'];

function mounted(options: string) {
  const folder = scratchFolder();
  execaSync('mount', ['-t', 'tmpfs', '-o', options, 'tmpfs', folder]);
  onTestFinished(() => void execaSync('umount', [folder]));
  return folder;
}

test.each([
  ['is full', 'size=16k', 'exec "$@"', 'ENOSPC'],
  ['turns read-only', 'size=1m', 'mount -o remount,ro "$0"; exec "$@"', 'EROFS'],
])(
  'the output folder %s: the verdicts are printed, and the evidence goes elsewhere',
  async (_, options, line, code) => {
    // Only what this run leaves counts, and other tests share the host.
    await sandproof(['clean']);
    const out = mounted(options);
    writeFileSync(join(out, 'report.json'), 'earlier');
    const { exitCode, stdout, stderr } = await sandproof([...RUN, '--out', out, '--', 'sh', '-c', line, out]);
    const [, kept] = /evidence is in ([^\s;]+); do not rely on what is in/.exec(stderr) ?? [];
    onTestFinished(() => rmSync(kept, { recursive: true }));
    expect(stderr).toContain(code);
    expect(stdout).toMatch(/1 passed, 1 failed/);
    expect(exitCode).toBe(2);
    expect((await sandproof(['clean'])).stdout).toBe('nothing to clean');
    expect(JSON.parse(readFileSync(join(kept, 'report.json'), 'utf8')).summary).toMatchObject({ pass: 1, fail: 1 });
    expect(readdirSync(out)).toEqual(['report.json']);
    expect(readFileSync(join(out, 'report.json'), 'utf8')).toBe('earlier');
  },
);

test('an output folder that is read-only from the start is refused before any launch', async () => {
  const out = mounted('ro');
  const { exitCode, stderr, cwd } = await sandproof([...RUN, '--out', out, '--', 'touch', 'launched']);
  expect(stderr).toContain(`cannot write reports to ${out}: EROFS`);
  expect(exitCode).toBe(2);
  expect(readdirSync(cwd)).toEqual([]);
});

test('a full temporary folder is named', async () => {
  const [cwd, temporary] = [scratchFolder(), mounted('size=4k')];
  const nothingLeft = takeStock(temporary);
  const { exitCode, stderr } = await sandproof([...RUN, '--', 'env'], { cwd, env: { TMPDIR: temporary } });
  expect(stderr).toMatch(/there is no room for .*set TMPDIR/);
  expect(exitCode).toBe(2);
  await nothingLeft();
});

test.each(['2>&1 | head -c 1', '>&- 2>&-', '>/dev/full 2>&1'])(
  'with %s the report and the exit code stay',
  async (sink) => {
    const prefix = ['bash', '-o', 'pipefail', '-c', `"$@" ${sink}`, 'bash'];
    const { exitCode, report } = await sandproof([...RUN, '--', 'env'], { prefix });
    expect(report.summary).toMatchObject({ pass: 1, fail: 1, inconclusive: 0 });
    expect(report.run.leftovers).toEqual([]);
    expect(exitCode).toBe(1);
  },
);

const HOOKS = [
  ['export', 'filesystem.export-result'],
  ['export', 'filesystem.export-symlink'],
  ['cancel', 'lifecycle.cancel-during-fork'],
  ['stage', 'filesystem.staging-symlink'],
  ['reset', 'tenancy'],
  ['gateway', 'identity,resources.requests'],
  ['grant', 'identity'],
  ['revoke', 'identity'],
  ['effect', 'effects'],
  ['reconcile', 'effects'],
];

test.each(HOOKS)('the %s hook hangs: it is ended, and the checks that need it are undecided', async (hook, only) => {
  const { document } = recipe('bubblewrap');
  // Each process in another session is waited for, so only one case has it.
  const line = `trap "" TERM; ${only === HOOKS[0][1] ? 'setsid' : ''} sleep 100 & sleep 100`;
  const hanging = { command: ['sh', '-c', line], timeout: '500ms' };
  const cwd = scratchFolder(contractFile({ ...document, supervisor: { ...document.supervisor, [hook]: hanging } }));
  const nothingLeft = takeStock();
  const { exitCode, stdout, ids } = await sandproof(['run', '--only', only], { cwd });
  expect(ids('fail')).toEqual([]);
  expect(stdout.replace(/\s+/g, ' ')).toMatch(new RegExp(`the ${hook} (hook|did not listen)`));
  expect(exitCode).toBe(3);
  await nothingLeft();
});

test('a reset that exits with an error leaves the pool held, which is no broken promise of reuse', async () => {
  const { document } = recipe('bubblewrap');
  const cwd = scratchFolder(contractFile({ ...document, supervisor: { ...document.supervisor, reset: 'false' } }));
  const { exitCode, check, ids } = await sandproof(['run', '--only', 'tenancy'], { cwd });
  expect(ids('fail')).toEqual([]);
  expect(check('tenancy.same-tenant-reuse')).toMatchObject({
    verdict: 'inconclusive',
    summary: expect.stringContaining('the reset hook had failed'),
  });
  expect(exitCode).toBe(3);
});

test('a hook that is a function and never yields is ended too', async () => {
  const { document } = recipe('bubblewrap');
  const supervisor = { export: { module: './hook.mjs', timeout: '500ms' } };
  const cwd = scratchFolder({
    ...contractFile({ ...document, supervisor }),
    'hook.mjs': 'export default () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100_000);',
  });
  const nothingLeft = takeStock();
  const { exitCode, check } = await sandproof(['run', '--only', HOOKS[0][1]], { cwd });
  expect(check(HOOKS[0][1])).toMatchObject({
    verdict: 'inconclusive',
    summary: expect.stringContaining('export hook'),
  });
  expect(exitCode).toBe(3);
  await nothingLeft();
});
