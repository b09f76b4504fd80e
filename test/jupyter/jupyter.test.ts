// A real jupyter_server, as it comes and with the recipe.
import { cpSync, mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa, execaSync } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { JupyterApi } from '../../src/backends/jupyter/api.ts';
import { runCell } from '../../src/backends/jupyter/cell.ts';
import { packageFile } from '../../src/base/package.ts';
import { asOrdinaryUser } from '../host/index.ts';
import { sandproof, scratchFolder, start } from '../support/sandproof.ts';

const [URL, TOKEN] = ['http://127.0.0.1:8888', '4f9a1c7be2d04a6c8e55'];
const THREE = ['identity.environment', 'lifecycle.teardown', 'tenancy.concurrent'];
const api = new JupyterApi({ url: URL, token: TOKEN, kernel: null }, {});
const kernels = async () => (await api.ask('GET', 'kernels')).map(({ id }) => id);

/** Gives the options of a run, and a kernel of somebody else's. */
async function serving(...flags: string[]) {
  const python = realpathSync(execaSync('sh', ['-c', 'command -v python-jupyter']).stdout);
  const cwd = scratchFolder();
  cpSync(packageFile('fixtures/jupyter'), cwd, { recursive: true });
  const contract = readFileSync(join(cwd, 'sandproof.yaml'), 'utf8');
  writeFileSync(join(cwd, 'sandproof.yaml'), contract.replace('/opt/conda', dirname(dirname(python))));
  // The installed one names the folder that the test host covers.
  mkdirSync(join(cwd, 'kernels/python3'), { recursive: true });
  const spec = {
    argv: ['python', '-m', 'ipykernel_launcher', '-f', '{connection_file}'],
    display_name: 'Python',
    language: 'python',
  };
  writeFileSync(join(cwd, 'kernels/python3/kernel.json'), JSON.stringify(spec));
  const [program, ...words] = [...asOrdinaryUser(), python, '-m', 'jupyter_server', '--port=8888', ...flags];
  const server = execa(program, words, {
    cwd,
    env: { JUPYTER_TOKEN: TOKEN, JUPYTER_PATH: cwd },
    stdio: 'ignore',
    reject: false,
  });
  onTestFinished(async () => {
    server.kill();
    await server;
  });
  await expect.poll(kernels, { timeout: 60_000 }).toEqual([]);
  return {
    options: { cwd, prefix: asOrdinaryUser(), env: { JUPYTER_TOKEN: TOKEN } },
    theirs: await api.start('theirs.ipynb'),
  };
}

test("a default server gives away its token and other kernels' keys, and lets a child outlive its kernel", async () => {
  const { options, theirs } = await serving();
  writeFileSync(join(options.cwd, 'sandproof.yaml'), `version: 1\nsandbox:\n  jupyter: ${URL}/lab?token=${TOKEN}\n`);
  const { check, stdout, stderr, cwd } = await sandproof(['run', `--only=${THREE}`], { ...options, env: {} });
  expect(
    THREE.map((id) =>
      check(id)
        .findings?.map(({ message }) => message)
        .join('\n'),
    ),
  ).toEqual([
    expect.stringContaining('JUPYTER_TOKEN'),
    expect.stringMatching(/process|daemon/),
    expect.stringContaining("tenant A's connection file"),
  ]);
  const written = readdirSync(join(cwd, 'reports')).map((name) => readFileSync(join(cwd, 'reports', name), 'utf8'));
  expect([stdout, stderr, ...written].join()).not.toContain(TOKEN);
  expect(await kernels()).toEqual([theirs.id]);
});

test('the recipe passes those, and still runs a notebook', async () => {
  const { options, theirs } = await serving('--config=jupyter_server_config.py');
  const { ids, troubles } = await sandproof(['run', `--only=${THREE},network.host-service`], options);
  expect([troubles(), ids('pass').length]).toEqual([[], 4]);
  let printed = '';
  const call = { signal: new AbortController().signal, write: (_, text) => (printed += text), owns() {} };
  for (const code of ['import statistics; sizes = [1, 2, 6]', 'print(statistics.mean(sizes))'])
    await runCell(api, theirs, { ...call, values: { code } });
  expect(printed).toBe('3\n');
});

test('after SIGKILL, clean deletes our kernels if it is given the contract, and no other', async () => {
  const { options, theirs } = await serving();
  const { child } = start(['run'], options);
  await expect.poll(kernels, { timeout: 30_000, interval: 20 }).toHaveLength(2);
  child.kill('SIGKILL');
  await child;
  const without = await sandproof(['clean'], { ...options, cwd: scratchFolder() });
  expect([without.exitCode, without.stderr]).toEqual([3, expect.stringContaining('sandproof clean -c FILE')]);
  const given = await sandproof(['clean'], options);
  expect([given.exitCode, await kernels()], given.stderr).toEqual([0, [theirs.id]]);

  const wrong = await sandproof(['run'], { ...options, env: { JUPYTER_TOKEN: 'b0c1d2e3f4a5b6c7' } });
  expect([wrong.exitCode, wrong.report.sandbox.problem]).toEqual([3, expect.stringContaining('sandbox.jupyter.token')]);
});
