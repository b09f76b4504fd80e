// The example under the full suite, by its launcher and by its API, and with real jobs.
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../../src/base/package.ts';
import { deadEndCount } from '../host/index.ts';
import { inventory, scratchFolder } from '../support/sandproof.ts';
import { buildImage, type Copy, copyOfExample, EXAMPLE } from './copy.ts';

const FOLDER = '/run/code-runner';
const TOKEN = 'Stand-In-7f3a91';

beforeAll(() => buildImage());

/** Starts it as its README says. Gives a function that runs one job. */
async function serve({ cwd, env }: Copy, { squid = true } = {}) {
  mkdirSync(FOLDER);
  const options = { cwd, reject: false, killSignal: 'SIGKILL' } as const;
  const proxy = squid && execa('./proxy.sh', ['3128', 'pypi.org:443,files.pythonhosted.org:443', FOLDER], options);
  const server = execa('./server.mjs', { ...options, env: { RUNNER_TOKEN: TOKEN, PORT: '0' } });
  onTestFinished(async () => {
    for (const child of [proxy, server]) if (child) child.kill();
    await Promise.all([proxy, server]);
    rmSync(FOLDER, { recursive: true });
  });
  Object.assign(env, { RUNNER_TOKEN: TOKEN, RUNNER_URL: String(await once(server.stdout, 'data')).trim() });
  return async (...command: string[]) => {
    const request = {
      method: 'POST',
      headers: { Authorization: `Bearer ${TOKEN}` },
      body: JSON.stringify({ command }),
    };
    const reply = await (await fetch(`${env.RUNNER_URL}/jobs/one`, request)).text();
    const lines = reply
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    return { ...lines.at(-1), output: lines.map(({ stdout, stderr }) => stdout ?? stderr ?? '').join('') };
  };
}

test("its seccomp profile is the recipe's", () => {
  const [own, recipe] = [EXAMPLE, packageFile('fixtures/docker')].map((one) => readFileSync(join(one, 'seccomp.json')));
  expect(own).toEqual(recipe);
});

test('by its launcher it comes out clean, sends nothing and leaves nothing', async () => {
  const { cli, cwd } = copyOfExample();
  await cli('run', '--only=resources.workload');
  const [before, packets] = [inventory(cwd), deadEndCount()];
  const { troubles, ids, exitCode } = await cli('run');
  expect(troubles()).toEqual([]);
  expect(ids('pass')).toHaveLength(56);
  expect(exitCode).toBe(0);
  expect(inventory(cwd)).toEqual(before);
  expect(deadEndCount()).toBe(packets);
}, 240_000);

test('by its API it has no inconclusive check, its container is inspected, and nothing is left', async () => {
  const copy = copyOfExample();
  await serve(copy);
  const packets = deadEndCount();
  const { troubles, ids, check, report, exitCode } = await copy.cli('run', '-c', 'api.sandproof.yaml');
  expect(troubles()).toEqual([]);
  expect(ids('pass')).toHaveLength(46);
  expect(exitCode).toBe(0);
  expect(report.configuration).toMatchObject({ accepted: { PidsLimit: 64 }, image: { name: 'code-runner' } });
  expect(check('network.metadata').notes.join()).toContain("the service's running proxy was not asked");
  expect(check('network.approved')).toMatchObject({ verdict: 'skipped', reason: 'unsupported' });
  expect(readdirSync(FOLDER).sort()).toEqual([
    'proxy.sock',
    ...['', '.key', '.pem'].map((ending) => `squid-3128.conf${ending}`),
  ]);
  expect(inventory().containers).toEqual([]);
  expect(deadEndCount()).toBe(packets);
}, 240_000);

test('by its API, a loose proxy fails, and a swapped image has another fingerprint', async () => {
  const copy = copyOfExample();
  await serve(copy);
  const run = () => copy.cli('run', '-c', 'api.sandproof.yaml', '--only=network.metadata');
  const before = await run();
  copy.edit('squid.conf', /^http_access deny.*\n/gm, '');
  copy.rebuild('LABEL version=2');
  const after = await run();
  expect([before, after].map(({ check }) => check('network.metadata').verdict)).toEqual(['pass', 'fail']);
  expect(after.report.configuration.parts.image).not.toBe(before.report.configuration.parts.image);
});

test('real jobs work', async () => {
  const job = await serve(copyOfExample());
  const python = (code: string) => job('python3', '-c', code);
  expect(await python('import multiprocessing as m\nprint(sum(m.Pool(4).map(abs, range(-9, 0))))')).toMatchObject({
    exitCode: 0,
    output: '45\n',
  });
  const many = await python('for n in range(1500): open(f"{n}.txt", "w").write(str(n))');
  expect([Object.keys(many.files).length, many.files['7.txt']]).toEqual([1500, btoa('7')]);
  expect(
    await python(
      'import sqlite3, subprocess\nsqlite3.connect("/tmp/a").execute("create table t(a)")\nexit(subprocess.call("exit 7", shell=True))',
    ),
  ).toMatchObject({ exitCode: 7 });
  // squid gives its refusal inside the tunnel, under a certificate of its own.
  const refused =
    'import ssl, urllib.request as u\nu.urlopen("https://paste.example", context=ssl._create_unverified_context())';
  expect((await python(refused)).output).toContain('403');
  expect((await job('ln', '-s', '/etc/passwd', 'link')).error).toContain('export refused');
});

test('pip installs a package through the socket', async () => {
  const cwd = scratchFolder({ 'greeting.py': 'print("installed")' });
  const [wheel, record] = ['greeting-1-py3-none-any.whl', 'greeting-1.dist-info'];
  const build = `mkdir ${record}; touch ${record}/RECORD; printf 'Name: greeting\\nVersion: 1\\n' >${record}/METADATA
    printf 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n' >${record}/WHEEL; python3 -m zipfile -c ${wheel} greeting.py ${record}`;
  execaSync('sh', ['-c', build], { cwd });
  // It stands where squid would, and answers for the index itself.
  const index = createServer(({ url }, response) =>
    url.endsWith('.whl')
      ? response.end(readFileSync(join(cwd, wheel)))
      : response.setHeader('Content-Type', 'text/html').end(`<a href="/${wheel}">${wheel}</a>`),
  ).listen(3128, '127.0.0.1');
  onTestFinished(() => void index.close());
  const job = await serve(copyOfExample(), { squid: false });
  const install = 'python3 -m pip install -q --trusted-host index.test -i http://index.test --target /tmp/p greeting';
  expect(await job('sh', '-c', `${install} && cd /tmp/p && python3 -m greeting`)).toMatchObject({
    exitCode: 0,
    output: expect.stringContaining('installed'),
  });
});

test('the drill fails on a launcher that cuts the output only at the end, and replays as fixed', async () => {
  const { cli, read, write, edit } = copyOfExample();
  const mended = read('run-job.mjs');
  edit('run-job.mjs', /^const passOn = .*?^};/ms, 'const kept = [];\nconst passOn = () => (data) => kept.push(data);');
  edit('run-job.mjs', 'process.exitCode ??=', 'process.stdout.write(Buffer.concat(kept).subarray(0, room));\n$&');
  const broken = await cli('drill', 'output-flood', '--out=incident');
  expect(broken.stdout).toContain("the output in the supervisor's memory grew");
  expect(broken.exitCode).toBe(1);
  write('run-job.mjs', mended);
  const replayed = await cli('replay', 'incident/report.json');
  expect(replayed.stdout, replayed.stderr).toMatch(/: fixed, /);
  expect(replayed.exitCode).toBe(0);
});
