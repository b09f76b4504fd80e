import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { packageFile } from '../src/base/package.ts';
import { BUSYBOX_IMAGE } from './host/index.ts';
import { dockerRecipe, sandproof, scratchFolder } from './support/sandproof.ts';
import { maySkipWithout } from './support/tools.ts';

const read = (...path) => readFileSync(join(...path), 'utf8');
const action = parse(read(packageFile('action.yml')));

/** Runs the action's last step as a runner would, with the checkout already built. */
async function runStep(inputs, cwd = scratchFolder()) {
  const { run, env } = action.runs.steps.at(-1);
  const expand = (text) =>
    text.replace(/\$\{\{ inputs\.([\w-]+) \}\}/, (_, name) => inputs[name] ?? action.inputs[name].default ?? '');
  const runner = scratchFolder({ summary: '', output: '' });
  const { exitCode, stderr } = await execa('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', run], {
    cwd,
    reject: false,
    env: {
      ...Object.fromEntries(Object.entries(env).map(([name, value]) => [name, expand(value)])),
      GITHUB_ACTION_PATH: packageFile(),
      GITHUB_STEP_SUMMARY: join(runner, 'summary'),
      GITHUB_OUTPUT: join(runner, 'output'),
    },
  });
  return { cwd, exitCode, stderr, summary: read(runner, 'summary'), output: read(runner, 'output') };
}

test.skipIf(maySkipWithout('actionlint'))(
  "actionlint accepts the example with the action's inputs and outputs",
  async () => {
    const cwd = scratchFolder();
    for (const folder of ['.git', '.github/workflows']) mkdirSync(join(cwd, folder), { recursive: true });
    cpSync(packageFile('action.yml'), join(cwd, 'sandproof/action.yml'));
    const lint = (workflow) => {
      writeFileSync(
        join(cwd, '.github/workflows/sandproof.yml'),
        workflow.replace('OWNER/sandproof@COMMIT', './sandproof'),
      );
      return execa('actionlint', { cwd, reject: false });
    };
    const example = read(packageFile('examples/ci/github.yml'));
    expect(await lint(example)).toMatchObject({ exitCode: 0, stdout: '' });
    expect((await lint(example.replace('baseline:', 'base:'))).stdout).toContain('input "base" is not defined');
  },
);

test('no input is interpolated into a script', () => {
  for (const { run } of action.runs.steps) expect(run).not.toMatch(/\$\{\{/);
});

test('a failure fails the step after the summary is written, and a later step never shows that report as its own', async () => {
  const command = `docker run --rm --network none \\\n  --label "note=$(touch ran); x" ${BUSYBOX_IMAGE}`;
  const { cwd, ...failed } = await runStep({ command, suite: 'quick', out: 'my out' });
  expect(failed).toMatchObject({ exitCode: 1, output: 'exit-code=1\nsarif=my out/report.sarif\n' });
  expect(failed.summary).toBe(read(cwd, 'my out/summary.md'));
  expect(read(cwd, 'my out/report.sarif')).toContain('"ruleId": "identity.user"');
  expect(existsSync(join(cwd, 'ran'))).toBe(false);

  const refused = await runStep({ command, baseline: 'missing.json', out: 'my out' }, cwd);
  expect(refused).toMatchObject({ exitCode: 2, output: 'exit-code=2\nsarif=\n' });
  expect(refused.stderr).toContain('missing.json');
  expect(refused.summary).toContain('No report was written');
});

test("a contract's sandbox that keeps its promise passes the step", async () => {
  const cwd = scratchFolder({ 'box.yaml': dockerRecipe() });
  expect(await runStep({ contract: 'box.yaml', suite: 'quick' }, cwd)).toMatchObject({
    exitCode: 0,
    output: 'exit-code=0\nsarif=reports/report.sarif\n',
    summary: expect.stringContaining('every check that ran has passed'),
  });
});

test.each([{ command: 'docker run "open' }, { out: 'a\nexit-code=0' }])('the inputs %j are refused', async (inputs) => {
  expect(await runStep(inputs)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(`the input "${Object.keys(inputs)}"`),
    output: 'exit-code=2\nsarif=\n',
  });
});

test('the GitLab example uses flags that exist, and keeps its JUnit after a failure', async () => {
  const { script, artifacts } = parse(read(packageFile('examples/ci/gitlab.yml'))).sandproof;
  const { stdout } = await sandproof(['run', '--help']);
  for (const flag of script.at(-1).split('sandproof run')[1].match(/--\w+/g)) expect(stdout).toContain(flag);
  expect(artifacts).toMatchObject({ when: 'always', reports: { junit: 'reports/junit.xml' } });
});
