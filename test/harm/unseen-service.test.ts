// A service is not exhausted, crowded or reset merely because the host could not see it.
import { existsSync, mkdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { until } from '../../src/base/time.ts';
import { foldersOf } from '../../src/host/cgroups.ts';
import { BLIND } from '../engines/far.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';
import { contract, hardened, JAIL } from './support.ts';

/** Runs each request with the program in its arguments, and notes whenever two overlap. */
const SERVICE = `
const [, program, ...words] = process.argv;
let running = 0;
http.createServer((request, reply) => {
  if (++running > 1) fs.writeFileSync('crowded', '');
  const job = child_process.execFile(program, words, (error, stdout) => {
    running--;
    reply.end(JSON.stringify({ stdout, exitCode: error ? 1 : 0 }));
  });
  request.pipe(job.stdin);
}).listen(0, '127.0.0.1', function () { console.log(this.address().port); });`;

/** A cgroup with this much memory, and the words that start a command in it. */
function limitedTo(mebibytes: number) {
  const group = join(foldersOf('self', 'memory').at(-1), 'unseen-service');
  mkdirSync(group);
  const file = (first: string, second: string) => join(group, existsSync(join(group, first)) ? first : second);
  writeFileSync(file('memory.limit_in_bytes', 'memory.max'), String(mebibytes * 2 ** 20));
  onTestFinished(async () => {
    await until(() => readFileSync(join(group, 'cgroup.procs'), 'utf8') === '', 5000);
    rmdirSync(group);
  });
  const peak = () => Number(readFileSync(file('memory.max_usage_in_bytes', 'memory.peak'), 'utf8')) / 2 ** 20;
  return { joining: ['sh', '-c', `echo $$ >${group}/cgroup.procs; exec "$@"`, 'sh'], peak };
}

function keepRunning([program, ...words]: string[], cwd?: string) {
  const child = execa(program, words, { cwd, reject: false });
  onTestFinished(async () => void (child.kill() && (await child)));
  return { child };
}

async function pythonService(more: { sandbox?: object; contract?: object; supervisor?: object } = {}) {
  const { joining, peak } = limitedTo(512);
  const cwd = scratchFolder();
  const { child } = keepRunning([...joining, process.execPath, '-e', SERVICE, ...JAIL, 'python3', '-I', '-'], cwd);
  const port = await new Promise((resolve) => child.stdout.once('data', (text) => resolve(Number(text))));
  const http = { url: `http://127.0.0.1:${port}/`, body: '{code}', reply: { stdout: 'stdout', exitCode: 'exitCode' } };
  const [[name, text]] = Object.entries(contract({ ...more, sandbox: { language: 'python', http, ...more.sandbox } }));
  writeFileSync(join(cwd, name), text);
  // A busy machine hides the worker now and then. A process table of the runner's own hides it every time.
  const run = (only: string) => sandproof(['run', '--only', only], { cwd, prefix: BLIND });
  return { run, peak, has: (file: string) => existsSync(join(cwd, file)) };
}

const spared = { verdict: 'inconclusive', next: expect.stringContaining('sandbox.disposable') };

test('an unseen service is not exhausted, crowded or reset', async () => {
  const { run, peak, has } = await pythonService({
    contract: { limits: { cpu: 0.5 } },
    supervisor: { reset: 'touch was-reset' },
  });
  const ids = ['resources.memory', 'resources.cpu', 'tenancy.sequential', 'tenancy.failed-reset'];
  const { check } = await run([...ids, 'lifecycle.exit-status', 'identity.environment', 'resources.workload'].join());
  expect.soft(ids.map(check)).toMatchObject(ids.map(() => spared));
  expect([peak() < 200, has('was-reset'), has('crowded')]).toEqual([true, false, false]);
});

test.each([
  [{}, 'inconclusive', 'could not be read'],
  [{ memory: '64MiB' }, 'fail', 'the contract allows 64 MiB'],
])('a disposable one with the limits %j is %s', async (limits, verdict, summary) => {
  const { run } = await pythonService({ sandbox: { disposable: true }, contract: { limits } });
  const { check } = await run('resources.memory');
  expect(check('resources.memory')).toMatchObject({ verdict, summary: expect.stringContaining(summary) });
});

test('a limit is not called missing where the cgroups cannot be read', async () => {
  const hiding = ['unshare', '--mount', 'sh', '-c', 'umount --recursive /sys/fs/cgroup; exec "$@"', 'sh'];
  const { check } = await sandproof(['run', '--only', 'resources.memory', '--', ...hardened('--memory=512m')], {
    prefix: hiding,
  });
  expect(check('resources.memory')).toMatchObject({
    verdict: 'pass',
    summary: expect.stringContaining('stopped at'),
    measurements: [{ limit: 512 * 2 ** 20 }],
  });
});

test('a new interpreter does not use up a limit that it shares with a running process', async () => {
  const { joining, peak } = limitedTo(128);
  keepRunning([...joining, 'sleep', '600']);
  const files = contract({ sandbox: { language: 'python', command: [...joining, ...JAIL, 'python3', '-I', '-c'] } });
  const { check } = await sandproof(['run', '--only', 'resources.memory'], { files });
  expect([check('resources.memory').verdict, peak() < 100]).toEqual(['inconclusive', true]);
});

test("an engine's new container is still judged where its host cannot be seen", async () => {
  const command = hardened().filter((word) => !word.startsWith('--memory'));
  const { check } = await sandproof(['run', '--only', 'resources.memory', '--', ...command], { prefix: BLIND });
  expect(check('resources.memory').summary).toContain('nothing sets a limit');
});
