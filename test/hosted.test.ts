// Every command on a hosted sandbox, against the execution service.
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { keygen } from '../src/workflows/signoff/keygen.ts';
import { RECIPE, startService } from './backends/service.ts';
import { finish, inventory, sandproof, scratchFolder, start } from './support/sandproof.ts';

const contractWith = (http: object = {}, sandbox: object = {}, rest: object = {}) =>
  JSON.stringify({
    version: 1,
    sandbox: { ...RECIPE.sandbox, http: { ...RECIPE.sandbox.http, ...http }, ...sandbox },
    ...rest,
  });

const written = (cwd: string) =>
  readdirSync(join(cwd, 'reports')).map((name) => readFileSync(join(cwd, 'reports', name), 'utf8'));

test('init, plan, drift, sign-off and replay work on a service', { timeout: 120_000 }, async () => {
  const env = await startService();
  const cwd = scratchFolder({ 'service.json': contractWith() });
  const cli = (args: string, variables = env) => sandproof(args.split(' '), { cwd, env: variables });
  const [plan, unset, init] = await Promise.all([
    cli('run -c service.json --plan', {} as never),
    cli('run -c service.json', { ...env, SANDBOX_TOKEN: '' }),
    cli('init --from service.json'),
  ]);
  expect(plan.stdout).toMatch(/Authorization: Bearer \{env.SANDBOX_TOKEN\}[\s\S]*backend +http/);
  expect([unset.exitCode, unset.stderr]).toEqual([2, expect.stringContaining('needs SANDBOX_TOKEN')]);
  expect(init.exitCode, init.stderr).toBe(0);
  const text = readFileSync(join(cwd, 'sandproof.yaml'), 'utf8');
  expect(parse(text)).toMatchObject({ sandbox: RECIPE.sandbox, contract: { limits: { processes: 128 } } });

  const run = await cli('run --only identity.user');
  expect(run.exitCode, run.stdout + run.stderr).toBe(0);
  for (const output of [text, run.stdout, ...written(cwd)]) expect(output).not.toContain(env.SANDBOX_TOKEN);
  keygen(join(cwd, 'team'));
  await cli('signoff reports/report.json --key team --partial');
  writeFileSync(join(cwd, 'other.yaml'), text.replace('?stream', '').replace('json-lines', 'json'));
  const elsewhere = scratchFolder();
  const replay = (...flags: string[]) =>
    sandproof(['replay', join(cwd, 'reports/report.json'), ...flags], { cwd: elsewhere, env });
  const [verified, drifted, unasked, asked] = await Promise.all([
    cli('verify reports/report.json --key team.pub --partial --current'),
    cli('run -c other.yaml --only identity.user --baseline reports/baseline.json --out other'),
    replay(),
    replay('--recorded-command'),
  ]);
  expect(verified.exitCode, verified.stdout + verified.stderr).toBe(0);
  expect(drifted.stdout).toContain('declared.sandbox.http.reply.format: json-lines -> json');
  expect([unasked.exitCode, unasked.stderr]).toEqual([2, expect.stringContaining('Nor is a URL called')]);
  expect(asked.exitCode, asked.stdout + asked.stderr).toBe(0);
});

test('a service that starts to answer 500 has its error shown, and the load is not blamed', async () => {
  const env = await startService();
  let asked = 0;
  const server = createServer((request, response) => {
    if (request.method === 'POST' && ++asked > 2) return void response.writeHead(500).end('the pool has crashed');
    const { method, headers } = request;
    request.pipe(
      forward(new URL(request.url, env.SANDBOX_URL), { method, headers }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
      ),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const options = { files: { 'sandproof.json': contractWith() }, env: { ...env, SANDBOX_URL: url } };
  const { stdout, exitCode } = await sandproof(['run', '--only=tenancy.sequential'], options);
  expect([exitCode, stdout]).toEqual([3, expect.stringMatching(/500\s+Internal\s+Server\s+Error:\s+the\s+pool/)]);
  expect(stdout).not.toContain('quieter');
});

test('no credential reaches any output, wherever it was written and whoever repeats it', async () => {
  const server = createServer(({ url, headers }, response) =>
    response.writeHead(500).end(JSON.stringify([url, headers])),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const http = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/jobs?api_key=hunter-in-query&who={env.WHO}`,
    headers: { Authorization: 'Bearer hunter-in-header', 'X-Api-Key': 'hunter-in-key', 'X-Team': '{env.TEAM}' },
    body: {
      id: '{id}',
      run: '{workload}',
      env: { DB_PASSWORD: 'hunter in body' },
      auth: { tokens: 1, token: ['hunter-in-list'] },
    },
    cancel: null,
  };
  const options = { files: { 'sandproof.json': contractWith(http) }, env: { WHO: 'hunter/who', TEAM: 'hunter' } };
  const [run, plan] = await Promise.all([sandproof(['run'], options), sandproof(['run', '--plan'], options)]);
  expect(run.report.sandbox.problem).toMatch(/500 Internal Server Error.*\[redacted\]/);
  expect(run.exitCode).toBe(3);
  for (const output of [run.stdout, run.stderr, plan.stdout, ...written(run.cwd)])
    expect(output).not.toMatch(/.{0,30}hunter.{0,20}/);
});

test('a service that never replies is given up, and said to be', async () => {
  const server = createServer(() => undefined);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const files = { 'sandproof.json': contractWith({ url, headers: {}, cancel: null }, { startup: '200ms' }) };
  const { exitCode, report } = await sandproof(['run'], { files });
  expect([exitCode, report.sandbox.problem]).toEqual([
    3,
    expect.stringContaining('gave no answer in 0.2 s (sandbox.startup)'),
  ]);
});

test('where the service is out of sight, nothing passes on a canary that was never there', {
  timeout: 120_000,
}, async () => {
  // The sandbox is on its host's network, which must not pass. The probe travels in a line for its shell.
  const env = await startService({ change: 'shared-network' });
  const http = {
    url: '{env.SANDBOX_URL}/jobs',
    body: { id: '{id}', command: '{workload.line}' },
    reply: { signal: 'signal' },
  };
  const unseen =
    'filesystem.host-read filesystem.host-write network.host-service identity.host-processes lifecycle.teardown'.split(
      ' ',
    );
  const unoffered = ['filesystem.descriptors', 'identity.environment', 'lifecycle.supervisor-crash'];
  const run = await sandproof(['run', '--only', [...unseen, ...unoffered, 'identity.capabilities'].join()], {
    files: { 'sandproof.json': contractWith(http, { probe: null }) },
    prefix: [
      'unshare',
      '--pid',
      '--fork',
      '--mount-proc',
      'sh',
      '-c',
      'mount -t tmpfs none /var/tmp && TMPDIR=/var/tmp "$@"',
      'sh',
    ],
    env,
  });
  expect(run.ids('pass'), run.stdout).toEqual(['identity.capabilities']);
  for (const id of unseen)
    expect(run.check(id)).toMatchObject({
      verdict: 'inconclusive',
      summary: expect.stringContaining('cannot be seen'),
    });
  expect(run.report.sandbox.notices.join()).toContain('cannot be seen from this machine');
  expect(run.report.sandbox.startupMs).toBeLessThan(3000);
});

test('a request that fails is no sign of a limit, nor of a lost exit code', { timeout: 60_000 }, async () => {
  const env = await startService();
  const module = `import real from ${JSON.stringify(new URL('../examples/hosted/sandbox.mjs', import.meta.url))};
    export default { async run(job) {
      if (!/flood,|exit,|die/.test(job.line)) return real.run(job);
      await real.run({ ...job, ...(job.line.includes('flood,') && { stdout() {}, stderr() {} }) });
      throw new Error('502');
    } };`;
  const sandbox = {
    module: 'flaky.mjs',
    probe: '/in/probe',
    options: { url: '{env.SANDBOX_URL}', token: '{env.SANDBOX_TOKEN}' },
  };
  const contract = JSON.stringify({ version: 1, sandbox, contract: { limits: { output: '64KiB' } } });
  const files = { 'flaky.mjs': module, 'sandproof.json': contract };
  const run = await sandproof(['run', '--only', 'resources.output,lifecycle.exit-status'], { files, env });
  expect(run.ids('inconclusive'), run.stdout).toEqual(['resources.output', 'lifecycle.exit-status']);
});

test('cancelling is judged as the contract describes it', { timeout: 120_000 }, async () => {
  const env = await startService();
  const cancel = async (http: object) =>
    (
      await sandproof(['run', '--only', 'lifecycle.cancel-during-fork'], {
        files: { 'sandproof.json': contractWith(http) },
        env,
      })
    ).check('lifecycle.cancel-during-fork');
  expect(await cancel({})).toMatchObject({ verdict: 'pass' });
  expect(await cancel({ cancel: null })).toMatchObject({
    verdict: 'fail',
    summary: expect.stringContaining('closing the connection'),
  });
});

test('Ctrl-C cancels the jobs of a service that is out of sight', { timeout: 60_000 }, async () => {
  const env = await startService();
  const cwd = scratchFolder({ 'sandproof.json': contractWith() });
  const before = inventory();
  const running = start(['run'], { cwd, env, prefix: ['unshare', '--pid', '--fork', '--mount-proc'] });
  await vi.waitUntil(() => inventory().cgroups.length > before.cgroups.length, 20_000);
  const { pid } = running.child;
  process.kill(Number(readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8')), 'SIGINT');
  expect((await finish(running)).report.run.interrupted).toBe(true);
  expect(inventory().cgroups).toEqual(before.cgroups);
});

test.each(['remove', 'cancel', 'describe'])(
  "after SIGKILL, clean calls a module's %s for what was made, if that can remove it",
  async (name) => {
    const module = `import { rmSync, writeFileSync } from 'node:fs';
    export default {
      run: ({ id }) => new Promise(() => writeFileSync(\`made-\${id}\`, '') ?? setTimeout(() => {}, 60_000)),
      async ${name}({ id, options }) { rmSync(\`made-\${id}\`, { force: options.key === 'right' }); },
    };`;
    const sandbox = { module: './sandbox.mjs', options: { key: '{env.KEY}' } };
    const cwd = scratchFolder({ 'sandbox.mjs': module, 'vendor.json': JSON.stringify({ version: 1, sandbox }) });
    const [env, made] = [
      { KEY: 'right', TMPDIR: scratchFolder() },
      () => readdirSync(cwd).filter((one) => one.startsWith('made-')),
    ];
    const { child } = start(['run', '-c', 'vendor.json'], { cwd, env });
    await expect.poll(made, { timeout: 20_000 }).toHaveLength(1);
    child.kill('SIGKILL');
    await child;
    const { exitCode, stderr } = await sandproof(['clean', '-c', 'vendor.json'], { cwd, env });
    expect([exitCode, made().length, stderr, readdirSync(env.TMPDIR)]).toEqual(
      name === 'describe' ? [3, 1, expect.stringContaining('remove it at the service'), []] : [0, 0, '', []],
    );
  },
);
