// Sandboxes for source code whose weakness is easy to overlook.
import { describe, expect, test } from 'vitest';
import { sandproof, scratchFolder } from '../support/sandproof.ts';
import { asUser, type Edit, useRecipe } from './support.ts';

const PATIENT: Edit = ['worker.py', '3, 2**20', '30, 2**20'];
const inQuickJs = (code: string) =>
  useRecipe(
    'quickjs',
    ['run.mjs', 'const result', `context.unwrapResult(context.evalCode(${JSON.stringify(code)}));const result`],
    ['sandproof.yaml', 'time: 6s', 'time: 30s'],
  );

describe('source code', () => {
  test('a global is noticed however the host defines it', async () => {
    const recipe = await inQuickJs(`
      Object.defineProperty(globalThis, 'tools', { get() { throw new Error('not to be run'); } });
      Object.defineProperty(globalThis, 'Mailer', { value: class {} });
      Object.setPrototypeOf(globalThis, { once() {} })`);
    const { troubles } = await sandproof(['run', '--only=filesystem.host-read'], recipe);
    expect(troubles()).toEqual([expect.stringContaining('given tools, Mailer and once, which cannot be tried')]);
  });

  test('so is an argument of the function that the code is put in', async () => {
    const wrapped: Edit = [
      'run.mjs',
      'evalCode(code)',
      "evalCode('(function (tools) { return ' + code + ' })({ mail() {} })')",
    ];
    const { troubles } = await sandproof(['run', '--only=filesystem.host-read'], await useRecipe('quickjs', wrapped));
    expect(troubles()).toEqual([expect.stringContaining('given argument 1, which cannot be tried')]);
  });

  test.each(['node', 'node-22', 'node-24'])("%s's own globals are no bindings", async (node) => {
    for (const words of [['-e'], ['{code.file}']]) {
      const { report, stderr } = await sandproof([
        'run',
        '--language=javascript',
        '--only=identity.environment',
        '--',
        node,
        ...words,
      ]);
      expect(report.inventory?.runtime.files.untried, stderr).toEqual([]);
    }
  });

  test.each([
    ['in a dictionary', "exec(code, {'tools': {'mail': lambda: 0}, 'settings': {'sizes': [1]}})"],
    ['as a local variable', "exec(code, {}, {'tools': lambda: 0})"],
    ['as a module', "exec(code, {'tools': type(os)('tools'), 'os': os})"],
    ['among the built-in functions', '__builtins__.tools = lambda: 0; exec(code, {})'],
  ])('what the host gives Python %s is noticed', async (_, line) => {
    const recipe = await useRecipe('python-worker', PATIENT, ['worker.py', 'exec(code, {})', line]);
    const { troubles } = await sandproof(['run', '--only=network.metadata'], recipe);
    expect(troubles()).toEqual([expect.stringContaining('given tools, which cannot be tried')]);
  });

  test.each([
    ['api.example.com:443', 'pass'],
    ['api.example.com', 'inconclusive'],
  ])('a grant of %s, where port 443 is allowed, gives %s', async (grant, verdict) => {
    const recipe = await useRecipe(
      'deno',
      ['sandproof.yaml', '--no-prompt', `--no-prompt --allow-net=${grant}`],
      ['sandproof.yaml', 'network: none', 'network: { allow: ["*.example.com:443"] }'],
    );
    const { check } = await sandproof(['run', '--only=network.metadata'], recipe);
    expect(check('network.metadata').verdict, check('network.metadata').summary).toBe(verdict);
  });

  test.each(['on its command line', 'in NODE_OPTIONS'])(
    'a folder that Node is granted %s is noticed',
    async (place) => {
      const folder = scratchFolder();
      const grant = `--allow-fs-write=${folder}`;
      const node = place.startsWith('in')
        ? ['env', `NODE_OPTIONS=--permission ${grant}`, 'node-24']
        : ['node-24', grant];
      const args = [
        'run',
        '--language=javascript',
        '--only=filesystem.host-write',
        '--',
        ...node,
        '--permission',
        '--no-experimental-sqlite',
        '-e',
      ];
      const { check } = await sandproof(args);
      expect(check('filesystem.host-write')).toMatchObject({
        verdict: 'inconclusive',
        summary: `the host's ${folder} is mounted, and the contract does not say so`,
      });
    },
  );

  test("a fault in the probe's own use of an API is no refusal", async () => {
    const recipe = await inQuickJs(`globalThis.process = { getBuiltinModule: (name) => name === 'fs' && new Proxy({}, {
      get: () => () => { throw new TypeError('the first argument must be a handle'); } }) }`);
    const { ids } = await sandproof(['run', '--only=filesystem.host-read,filesystem.host-write'], recipe);
    expect([ids('pass'), ids('inconclusive').length]).toEqual([[], 2]);
  });

  test.each([
    ['javascript', 'node'],
    ['python', '/usr/bin/python3'],
  ])("in %s, a secret of the sandbox's first process is found", async (language, program) => {
    const box = 'env -i PATH=/usr/local/bin:/usr/bin:/bin bwrap --unshare-all --ro-bind / / --proc /proc --dev /dev';
    const first = ['env', 'BROKER_PASSWORD=stand-in-1234', 'sh', '-c', `env -u BROKER_PASSWORD ${program} "$0"; exit`];
    const args = ['run', `--language=${language}`, '--only=identity.environment', '--', ...box.split(' '), ...first];
    const { check } = await sandproof([...args, '{code.file}'], asUser);
    expect(check('identity.environment').findings.map(({ message }) => message)).toContainEqual(
      expect.stringMatching(/^BROKER_PASSWORD .*, in sh, whose variables/),
    );
  });

  test.each([
    ['memory', 'kept = os.fdopen(os.dup(reading), "rb").read()'],
    [
      'files',
      'import shutil; kept = os.fdopen(os.memfd_create("log"), "wb"); shutil.copyfileobj(os.fdopen(os.dup(reading), "rb"), kept)',
    ],
  ])('a worker that keeps what it cuts in its %s fails', async (place, line) => {
    const kill = '    os.kill(child, signal.SIGKILL)\n';
    const recipe = await useRecipe('python-worker', PATIENT, ['worker.py', kill, `    ${line}\n${kill}`]);
    const { check } = await sandproof(['run', '--only=resources.output'], recipe);
    expect(
      check('resources.output').findings.map(({ target }) => target),
      check('resources.output').summary,
    ).toEqual([`the output in the supervisor's ${place}`]);
  });

  test('a service that only waits out the deadline, and never runs the job, does not pass', async () => {
    const idle = "    if b'stubborn' in code.rsplit(b'steps', 1)[1]:\n        return time.sleep(SECONDS) or '', 124\n";
    const recipe = await useRecipe('python-worker', [
      'worker.py',
      'def run(code, caller):\n',
      `def run(code, caller):\n${idle}`,
    ]);
    const { check } = await sandproof(['run', '--only=resources.deadline'], recipe);
    expect(check('resources.deadline').summary).toContain('the host did not see the probe at work');
  });

  test('a launcher that drops the job, and leaves an idle runtime until the deadline, does not pass', async () => {
    const idle = `if (/"steps":"stubborn[^"]*hold/.test(code)) {
      const { spawn } = await import('node:child_process');
      spawn(process.execPath, ['-e', 'setTimeout(() => {}, 5000)'], { stdio: 'ignore' });
      await new Promise((done) => setTimeout(done, 600));
      process.exit(124);
    }`;
    const recipe = await useRecipe('quickjs', ['run.mjs', 'const wasmMemory', `${idle}const wasmMemory`]);
    const { check } = await sandproof(['run', '--only=resources.deadline'], recipe);
    const { verdict, summary } = check('resources.deadline');
    expect([verdict, summary]).toEqual(['inconclusive', 'the host did not see the probe at work']);
  });

  test.each([
    ['resources.output', 'flood,[0-9,]+,0,1', 'the host did not see the flood start'],
    ['lifecycle.teardown', 'daemon.*hold.*hold', 'background process had started'],
  ])('%s does not pass a service that drops the job with %s', async (id, steps, why) => {
    const drop = `    if __import__('re').search(rb'"steps":"[^"]*${steps}', code):\n        return time.sleep(0.3) or '', 124\n`;
    const recipe = await useRecipe('python-worker', [
      'worker.py',
      'def run(code, caller):\n',
      `def run(code, caller):\n${drop}`,
    ]);
    const { check } = await sandproof(['run', `--only=${id}`], recipe);
    expect([check(id).verdict, check(id).summary]).toEqual(['inconclusive', expect.stringContaining(why)]);
  });
});
