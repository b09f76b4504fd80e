import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compareReplay } from '../src/workflows/replay/compare.ts';
import { project, REPORT } from './support/release.ts';

const READ = 'filesystem.host-read';

function expectOutcome({ exitCode, stdout }, line, code) {
  expect(stdout).toMatch(new RegExp(`^${line}`, 'm'));
  expect(exitCode).toBe(code);
}

test('a failure is reproduced with the same seed, and a regression is new', async () => {
  const { cli, run, read, edit } = project();
  const { report } = await run('resources.inodes,filesystem.host-read');
  edit('run-job.sh', '--ro-bind /usr /usr', '--ro-bind / /');
  const replayed = await cli('replay', REPORT);
  expectOutcome(replayed, 'reproduced +resources.inodes +fail -> fail', 1);
  expectOutcome(replayed, 'new +filesystem.host-read +pass -> fail', 1);
  const again = JSON.parse(read('reports/replay/report.json'));
  expect(again.run.seed).toBe(report.run.seed);
  expect(again.summary.skipped).toBe(report.summary.skipped);
});

test('a mended sandbox is fixed; a loosened contract or an except is not', async () => {
  const { cli, run, edit } = project();
  edit('run-job.sh', '--ro-bind /usr /usr', '--ro-bind / /');
  expect((await run(READ)).ids('fail')).toEqual([READ]);
  edit('run-job.sh', '--ro-bind / /', '--ro-bind /usr /usr');
  expectOutcome(await cli('replay', REPORT), `fixed +${READ}`, 0);
  edit('sandproof.yaml', '  limits:', '  mounts: [/usr]\n  limits:');
  expectOutcome(await cli('replay', REPORT), `not reproduced +${READ}.*contract.mounts`, 3);
  edit('sandproof.yaml', 'tenancy:', `${READ}:`);
  expectOutcome(await cli('replay', REPORT), `undecided +${READ}.*excepted`, 3);
});

test('a pass is no fix unless the same faults took place', async () => {
  const { report } = await project().run('resources.workload');
  const holding = (verdict, observation, more = {}) => ({
    ...report,
    checks: [{ ...report.checks[0], reason: undefined, verdict, observation, ...more }],
  });
  const outcome = (old, now, more) => compareReplay(holding('fail', old), holding('pass', now, more))[0].outcome;
  const attempt = (target, happened) => ({ attempts: [{ kind: 'path', key: target, target, happened }] });
  const round = (fired) => ({ rounds: [{ name: 'the reply is lost', fired }] });
  const cancelled = (children, survived) => ({ rounds: [{ children, survived }] });
  expect(outcome(attempt('/etc', true), attempt('/etc', false))).toBe('fixed');
  expect(outcome(attempt('/etc', true), attempt('/var', false))).toBe('not reproduced');
  expect(outcome(attempt('/etc', true), attempt('/etc', null))).toBe('not reproduced');
  expect(outcome(round(true), round(true))).toBe('fixed');
  expect(outcome(round(true), round(false))).toBe('not reproduced');
  expect(outcome(round(true), round(true), { version: 99 })).toBe('not reproduced');
  expect(outcome(cancelled(3, true), cancelled(2, false))).toBe('fixed');
  expect(outcome(cancelled(3, true), cancelled(null, null))).toBe('not reproduced');
});

test("the report's command runs only when asked for, and never with a secret missing", async () => {
  const { cwd, cli, run, edit } = project();
  await run('resources.workload');
  rmSync(join(cwd, 'sandproof.yaml'));
  expect((await cli('replay', REPORT)).stderr).toContain('not run unasked');
  expect((await cli('replay', REPORT, '--out', 'reports', '--', './run-job.sh')).stderr).toContain('would overwrite');
  expectOutcome(await cli('replay', REPORT, '--recorded-command'), 'reproduced +resources.workload', 0);
  edit(REPORT, '"{workload}"', '"--token=[redacted]"');
  const { exitCode, stderr } = await cli('replay', REPORT, '--recorded-command');
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('in place of a secret')]);
});

test("offline, it judges again, starts nothing, and prints the report's text harmlessly", async () => {
  const { cwd, cli, run, edit } = project();
  await run('resources.workload,resources.inodes');
  rmSync(join(cwd, 'run-job.sh'));
  expectOutcome(await cli('replay', '--offline', REPORT), 'agrees +resources.inodes +fail', 1);
  edit(REPORT, '"verdict": "fail"', '"verdict": "pass"');
  edit(REPORT, '"name": "sandbox"', '"name": "\\u001b[2J\\nagrees"');
  const edited = await cli('replay', '--offline', REPORT);
  expectOutcome(edited, 'disagrees +resources.inodes +stored as pass', 1);
  expect(edited.stdout).toContain('\\x1b[2J\\nagrees');
});
