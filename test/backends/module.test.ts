import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { clean, testSandboxModule } from '../../dist/index.mjs';
import { packageFile } from '../../src/base/package.ts';
import { keygen } from '../../src/workflows/signoff/keygen.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';
import { startService } from './service.ts';

const EXAMPLE = packageFile('examples/hosted/sandproof.yaml');
const MODULE = packageFile('examples/hosted/sandbox.mjs');

/** The probe with no sandbox, which is all that the kit needs. `body` may change how `run` is used. */
const plain = (body: string) => `import { spawn } from 'node:child_process';
const run = ({ words: [program, ...words], signal, stdout, stderr }) => new Promise((resolve) => {
  const child = spawn(program, words, { signal }).on('error', () => {}).on('close', (exitCode, signal) => resolve({ exitCode, signal }));
  child.stdout.on('data', stdout);
  child.stderr.on('data', stderr);
});
export default { run, ${body} };`;

const sandboxOf = (cwd: string) => ({
  module: join(cwd, 'module.mjs'),
  probe: packageFile('probes/bin', `probe-linux-${process.arch}`),
  startup: '1s',
});

function kitSays(body: string) {
  const cwd = scratchFolder({ 'module.mjs': plain(body) });
  // A job that the module cannot stop stays in the journal, where the next test's `clean` would meet it.
  const contract = { version: 1, sandbox: sandboxOf(cwd) };
  onTestFinished(async () => expect(await clean({ cwd, contract })).toMatchObject({ unfinished: [] }));
  return testSandboxModule({ cwd, sandbox: sandboxOf(cwd) }).then(
    () => [],
    (error) => [...error.message.matchAll(/^- (.*?):/gm)].map(([, rule]) => rule),
  );
}

test('the example is short, and runs the quick suite on the service', { timeout: 120_000 }, async () => {
  expect(readFileSync(MODULE, 'utf8').split('\n').length).toBeLessThanOrEqual(30);
  const run = await sandproof(['run', '-c', EXAMPLE, '--suite', 'quick'], { env: await startService() });
  expect(run.troubles()).toEqual([]);
  expect(run.ids('pass').length).toBeGreaterThanOrEqual(15);
  expect(run.report.configuration.declared.sandbox.module).toBe('{here}/sandbox.mjs');
});

test('the example keeps the interface', { timeout: 120_000 }, async () => {
  for (const [name, value] of Object.entries(await startService())) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await testSandboxModule({ contract: EXAMPLE })).toHaveLength(10);
});

test.each([
  ['is sound', '', []],
  ['splits its words', 'run: (job) => run({ ...job, words: job.words.slice(0, 2) })', ['the words are run']],
  [
    'returns nothing',
    'run: async (job) => void (await run(job))',
    ['an exit code of 0', 'a failing', 'a death', 'standard output', 'standard error', 'jobs that overlap'],
  ],
  [
    'loses the exit code and stderr, and describes each job anew',
    'run: (job) => run({ ...job, stderr() {} }).then(() => ({ exitCode: 0 })), describe: ({ id }) => ({ settings: { id } })',
    ['a failing', 'a death', 'standard error', 'jobs that overlap', 'the description'],
  ],
  [
    'repeats its output, and cannot be stopped',
    'run: (job) => run({ ...job, signal: undefined, stdout: (data) => [job.stdout(data), job.stdout(data)] }), async cancel() {}',
    ['standard output', 'an aborted job', 'cancelling'],
  ],
])('the kit judges a module that %s', { timeout: 60_000 }, async (_, body, broken) => {
  expect(await kitSays(body)).toEqual(broken.map((rule) => expect.stringContaining(rule)));
});

test.each([
  ['export default {', 'could not be loaded'],
  ['export default { exec() {} }', 'has no run function'],
  ['export default { run() {}, cancel: true }', 'has a cancel that is not a function'],
])('the module "%s" is refused', async (text, expected) => {
  const cwd = scratchFolder({ 'module.mjs': text });
  await expect(testSandboxModule({ cwd, sandbox: sandboxOf(cwd) })).rejects.toMatchObject({
    name: 'UsageError',
    message: expect.stringContaining(expected),
  });
});

test('a module is loaded only to be run, and a sign-off ends when it changes', { timeout: 120_000 }, async () => {
  const module = `console.error('was loaded');\n${plain("describe: () => ({ settings: { template: 'one' } })")}`;
  const cwd = scratchFolder({ 'module.mjs': module });
  writeFileSync(join(cwd, 'from.json'), JSON.stringify({ version: 1, sandbox: { ...sandboxOf(cwd), startup: '20s' } }));
  const cli = (args: string, folder = cwd) => sandproof(args.split(' '), { cwd: folder });
  await cli('init --from from.json');
  expect(parse(readFileSync(join(cwd, 'sandproof.yaml'), 'utf8')).sandbox.module).toBe('./module.mjs');
  const { report } = await cli('run --only resources.workload');
  expect(report.configuration.accepted).toEqual({ service: { template: 'one' } });
  keygen(join(cwd, 'team'));
  const [signed, ...unloaded] = await Promise.all([
    cli('signoff reports/report.json --key team --partial'),
    cli('run --plan'),
    cli(`replay ${cwd}/reports/report.json`, scratchFolder()),
  ]);
  expect([signed, ...unloaded].map(({ exitCode }) => exitCode)).toEqual([0, 0, 2]);
  for (const { stderr } of unloaded) expect(stderr).not.toContain('was loaded');
  writeFileSync(join(cwd, 'module.mjs'), `${module}\n`);
  const verified = await cli('verify reports/report.json --key team.pub --partial --current');
  expect([verified.exitCode, verified.stdout + verified.stderr]).toEqual([
    1,
    expect.stringMatching(/supervisor has changed.*module.mjs/),
  ]);
});
