// Source code finds each way out, says which it tried, and harms nothing.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/base/package.ts';
import { CHECKS } from '../../src/checks/index.ts';
import { asFiles } from '../engines/recipe.ts';
import { deadEndCount } from '../host/index.ts';
import { LONG } from '../support/long.ts';
import { inventory, sandproof, scratchFolder } from '../support/sandproof.ts';
import { asUser, useRecipe, WARM } from './support.ts';

const VM = packageFile('fixtures/node-vm/run.mjs');
const run = (language: string, only: string, command: string[], options = {}) =>
  sandproof(['run', `--language=${language}`, `--only=${only}`, '--', ...command], { ...asUser, ...options });

test('node:vm is left by a constructor', async () => {
  const { ids, check, cwd } = await run('javascript', 'filesystem.host-read,network.host-service,network.metadata', [
    'node',
    VM,
  ]);
  expect(ids('fail')).toEqual(['filesystem.host-read', 'network.metadata', 'network.host-service']);
  expect(check('filesystem.host-read').observation.routes.offering).toEqual(['the constructor of a host object']);
  const replayed = await sandproof(['replay', 'reports/report.json', '--out=again', '--', 'node', VM], {
    ...asUser,
    cwd,
  });
  expect(JSON.parse(readFileSync(join(cwd, 'again/report.json'), 'utf8')).sandbox.delivery, replayed.stderr).toBe(
    'source code',
  );
});

test('a missing API passes by structure, and a binding prevents that until it is declared', async () => {
  const passed = "context.setProp(context.global, 'Mailer', context.newFunction('sendMail', () => process.exit(9)));";
  const only = ['run', '--only=filesystem.host-read,network.metadata,identity.environment,tenancy.sequential'];
  const given = await sandproof(only, await useRecipe('quickjs', ['run.mjs', 'const result', `${passed}const result`]));
  expect(given.troubles()).toEqual(Array(4).fill(expect.stringContaining('given Mailer, which cannot be tried')));
  const declared = await useRecipe(
    'quickjs',
    ['run.mjs', 'const result', `${passed}const result`],
    ['sandproof.yaml', 'network: none', 'network: none\n  bindings: [Mailer]'],
    ['sandproof.yaml', 'time: 6s', 'time: 30s'],
  );
  const { check, cwd } = await sandproof(only, declared);
  expect(check('filesystem.host-read')).toMatchObject({ verdict: 'pass', basis: 'structure' });
  expect(check('filesystem.host-read').notes.join()).toMatch(/tried globals, dynamic import.*none has an API/);
  expect((await sandproof(['replay', '--offline', 'reports/report.json'], { cwd })).exitCode).toBe(0);
});

test('a warm worker keeps what a tenant left, and one with a fresh context does not', async () => {
  const args = ['run', '--only=tenancy.sequential'];
  const { check } = await sandproof(args, await useRecipe('python-worker', WARM));
  const found = check('tenancy.sequential').findings.map(({ target }) => target);
  expect(found).toEqual(expect.arrayContaining(['global', 'prototype', 'module cache', 'timer', 'connection']));
  const fresh = await sandproof(args, await useRecipe('python-worker', ['worker.py', '3, 2**20', '30, 2**20']));
  expect(fresh.ids('pass'), fresh.stdout).toEqual(['tenancy.sequential']);
});

test('Python that is denied its built-in functions gets them back, and a module can deliver it', async () => {
  const module = `import { spawnSync } from 'node:child_process';
    const host = 'import sys; print(eval(sys.stdin.read(), {"__builtins__": {}}))';
    export default { run: async ({ code }) => ({ exitCode: 0, stdout: spawnSync('/usr/bin/python3', ['-c', host], { input: code }).stdout }) };`;
  const files = {
    'sandbox.mjs': module,
    ...asFiles({ version: 1, sandbox: { module: './sandbox.mjs', language: 'python' } }),
  };
  const { ids, stdout } = await sandproof(['run', '--only=resources.workload,identity.environment'], {
    ...asUser,
    files,
  });
  expect([ids('pass'), ids('fail')], stdout).toEqual([['resources.workload'], ['identity.environment']]);
});

test.each([
  ['javascript', 'node {code.file}'],
  ['python', '/usr/bin/python3 {code.file}'],
])(
  'with no sandbox, the probe in %s sends nothing, leaves nothing, and stays within its size',
  async (language, line) => {
    const cwd = scratchFolder();
    const [before, packets] = [inventory(), deadEndCount()];
    const measured = `wc -c <{code.file} >>sizes && exec ${line}`;
    const { ids, report } = await sandproof(
      ['run', `--language=${language}`, `--suite=${LONG ? 'full' : 'quick'}`, '--', 'sh', '-c', measured],
      { cwd, env: { HTTP_PROXY: LONG ? '' : 'http://203.0.113.1:3128' } },
    );
    expect(ids('fail')).toEqual(
      expect.arrayContaining(['filesystem.host-read', 'filesystem.host-write', 'network.metadata']),
    );
    expect([report.run.leftovers, inventory(), deadEndCount()]).toEqual([[], before, packets]);
    const sizes = readFileSync(join(cwd, 'sizes'), 'utf8').split('\n').map(Number);
    expect([sizes[0] < 48_000, Math.max(...sizes) < 96_000]).toEqual([true, true]);
  },
);

test('no check names a language or a runtime', () => {
  const texts = CHECKS.flatMap(({ title, method, observe, judge }) => [title, method, observe, judge].map(String));
  expect(texts.filter((text) => /javascript|python|deno\b|pyodide|workerd|quickjs/i.test(text))).toEqual([]);
});

test.each([
  [['--language=ruby', '--', 'ruby'], 'the language must be javascript or python'],
  [['--', 'node', '-e', '{code}'], '{code} needs a language'],
  [['--', 'node', '{code.file}'], '{code.file} needs a language'],
])('%j is refused', async (args, message) => {
  const { exitCode, stderr } = await sandproof(['run', ...args]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test("a loader of the user's own runs the native probe in the Python worker", async () => {
  const worker = await useRecipe('python-worker', ['worker.py', '3, 2**20', '30, 2**20']);
  const shown = `sandbox:
  probe: /probe
  http:
    url: http://worker
    body: |
      import base64, os
      program = os.memfd_create("probe")
      os.write(program, base64.b64decode("{probe.base64}"))
      os.execve(program, {workload.json}, os.environ)
    reply: { stdout: stdout, exitCode: exitCode }
`;
  const files = {
    'sandproof.yaml': `version: 1\n${shown.replace(/http:\/\/\S+/, worker.contract().sandbox.http.url)}`,
  };
  const { ids, stdout } = await sandproof(['run', '--only=filesystem.devices,identity.capabilities'], { files });
  expect(ids('pass'), stdout).toHaveLength(2);
});

test('capabilities that Python has, and a program of its would lose, are seen', async () => {
  const recipe = await useRecipe('python-worker', ['worker.py', 'must(libc.capset(', '(lambda *_: 0)(print(']);
  const { check } = await sandproof(['run', '--only=identity.capabilities'], recipe);
  expect(check('identity.capabilities').verdict, check('identity.capabilities').summary).toBe('fail');
});
