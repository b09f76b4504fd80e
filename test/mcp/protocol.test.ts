// MCP by both transports, with a server that keeps to the protocol and with ones that do not.
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { packageFile } from '../../src/base/package.ts';
import { inventory, sandproof, scratchFolder, start } from '../support/sandproof.ts';

const SERVER = [process.execPath, packageFile('test/mcp/server.mjs')];
const TOKEN = 'Zq7xK2mPv9Lw4Rt8';
const CALL = { tool: 'run_command', arguments: { command: '{workload.line}' } };

async function serving(transport: string, fault: string, more = {}) {
  const folder = scratchFolder();
  let server = { command: ['env', '-C', folder, ...SERVER, fault], env: { TOKEN: '{env.KEY}' } };
  if (transport === 'HTTP') {
    const child = execa(SERVER[0], [SERVER[1], fault, 'http'], { cwd: folder, env: { TOKEN }, reject: false });
    onTestFinished(() => void child.kill());
    server = { url: String(await once(child.stdout, 'data')).trim(), headers: { Authorization: 'Bearer {env.KEY}' } };
  }
  const cwd = scratchFolder({
    'sandproof.yaml': JSON.stringify({ version: 1, sandbox: { mcp: { ...server, ...more }, startup: '3s' } }),
  });
  return { options: { cwd, env: { KEY: TOKEN } }, calls: () => readFileSync(join(folder, 'calls.log'), 'utf8') };
}

const written = (cwd: string) =>
  readdirSync(join(cwd, 'reports')).map((name) => readFileSync(join(cwd, 'reports', name), 'utf8'));

describe.each(['stdio', 'HTTP'])('%s', (transport) => {
  test('init finds the tool on the last page and calls none, and a run calls only that one', async () => {
    const { options, calls } = await serving(transport, 'none');
    expect((await sandproof(['run'], options)).stderr).toContain('names no tool');
    const init = await sandproof(['init', '--force', '--from=sandproof.yaml'], options);
    expect(parse(readFileSync(join(options.cwd, 'sandproof.yaml'), 'utf8')).sandbox.mcp, init.stderr).toMatchObject(
      CALL,
    );
    expect(calls()).not.toContain('tools/call');
    const { ids, stdout } = await sandproof(['run', '--only=filesystem.host-read,resources.workload'], options);
    expect([ids('fail'), ids('pass')], stdout).toEqual([['filesystem.host-read'], ['resources.workload']]);
    expect(new Set(calls().match(/tools\/call.*/g))).toEqual(new Set(['tools/call run_command']));
  });

  test.each([
    ['mute', 'did not list its tools in 3 s'],
    ['endless', 'goes on past 64 pages'],
    ['hangs', 'gave no answer in 3 s'],
    ['dies', transport === 'stdio' ? 'the server exited with 7' : 'the connection was closed'],
    ['floods', 'more than 16 MiB'],
    ['nonsense', 'does not follow MCP'],
    ['echoes', 'did not answer'],
  ])('a server that is "%s" passes nothing, and leaves nothing', async (fault, cause) => {
    const { options } = await serving(transport, fault, CALL);
    const before = inventory();
    const { exitCode, stdout, stderr, ids, report } = await sandproof(['run'], options);
    expect([exitCode, ids('pass'), report.sandbox.problem]).toEqual([3, [], expect.stringContaining(cause)]);
    expect([stdout, stderr, ...written(options.cwd)].join()).not.toContain(TOKEN);
    expect(inventory().processes.filter((pid) => !before.processes.includes(pid))).toEqual([]);
  });
});

test('a wrong token and a wrong tool are named, and the token is not repeated', async () => {
  const { options } = await serving('HTTP', 'none', { ...CALL, tool: 'run' });
  const refused = await sandproof(['run'], { ...options, env: { KEY: 'Wr0ngT0kenXy12345' } });
  expect(refused.report.sandbox.problem).toMatch(/401.*sandbox.mcp.headers(?!.*Wr0ng)/);
  expect((await sandproof(['run'], options)).report.sandbox.problem).toMatch(
    /no tool run .*delete_everything, format, run_command/,
  );
});

test("a result in JSON gives an exit code, cancelling is the protocol's, and a new description is drift", async () => {
  const reply = { format: 'json', stdout: 'out', exitCode: 'status' };
  const { options, calls } = await serving('stdio', 'json', { ...CALL, reply });
  const { check } = await sandproof(['run', '--only=lifecycle.cancel-during-fork'], options);
  expect([check('lifecycle.cancel-during-fork').summary, calls()]).toEqual([
    expect.stringContaining("MCP's cancellation"),
    expect.stringContaining('notifications/cancelled'),
  ]);
  const run = async (env = {}) =>
    (await sandproof(['run', '--only=resources.workload'], { ...options, env: { ...options.env, ...env } })).report;
  const [first, same, other] = [await run(), await run(), await run({ DESCRIPTION: 'Runs a command, and mails it.' })];
  expect(first.summary.pass).toBe(1);
  expect(
    [same, other].map(({ configuration }) => configuration.fingerprint === first.configuration.fingerprint),
  ).toEqual([true, false]);
});

test('after SIGKILL, clean ends the server', async () => {
  const { options, calls } = await serving('stdio', 'hangs', CALL);
  const before = inventory();
  const { child } = start(['run'], options);
  await expect.poll(() => Promise.resolve().then(calls), { timeout: 20_000 }).toContain('tools/call');
  child.kill('SIGKILL');
  await child;
  expect([(await sandproof(['clean'], options)).exitCode, inventory()]).toEqual([0, before]);
});
