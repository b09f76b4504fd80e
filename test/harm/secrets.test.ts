// A secret is known by its place, whatever it looks like. Hiding it changes nothing of ours, and hides no drift.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { packageFile } from '../../src/base/package.ts';
import { writeReport } from '../../src/runner/report/write.ts';
import { rejudge } from '../../src/workflows/replay/rejudge.ts';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { filesIn } from '../hostile/support.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';
import { contract, hardened, imageWith, JAIL } from './support.ts';

async function everythingOf(args: string[], options) {
  const run = await sandproof(args, options);
  const written = Object.entries(filesIn(run.cwd)).filter(([name]) => !(name in (options.files ?? {})));
  return { ...run, everything: [run.stdout, run.stderr, ...written.map(([, text]) => text)].join('\n') };
}

const COMPOSE = ['docker-compose', 'run', '--rm', 'job'];
const service = (more: string) => `services: { job: { image: ${BUSYBOX_IMAGE}, network_mode: none, ${more} } }\n`;
const WORDS = 'purple-monkey-dishwasher';

test.each([
  [
    "Compose's environment",
    WORDS,
    () => COMPOSE,
    { 'compose.yaml': service(`environment: { DB_PASSWORD: ${WORDS} }`) },
  ],
  [
    "Compose's env_file",
    WORDS,
    () => COMPOSE,
    { 'compose.yaml': service('env_file: job.env'), 'job.env': `DB_PASSWORD="${WORDS}"\n` },
  ],
  [
    "Compose's secrets",
    WORDS,
    () => COMPOSE,
    { 'compose.yaml': `${service('secrets: [word]')}secrets: { word: { file: word } }`, word: WORDS },
  ],
  ["an image's ENV", WORDS, async () => hardened().with(-1, await imageWith(`ENV DB_PASSWORD=${WORDS}`)), {}],
  ['-e', 'sunshine', () => hardened('-e', 'DB_PASSWORD=sunshine'), {}],
  ['-e, with spaces', 'horse battery', () => hardened('-e', 'DB_PASSWORD=correct  horse battery'), {}],
  ['-e, with a slash', 'sunshine', () => hardened('-e', 'DB_PASSWORD=/sunshine'), {}],
  ['-e, as digits', '739146', () => hardened('-e', 'DB_PASSWORD=739146'), {}],
  [
    'a wrapper',
    'moonlight',
    () => ['./run.sh'],
    { 'run.sh': `#!/bin/sh\nDB_PASSWORD=moonlight exec ${JAIL.join(' ')} "$@"\n` },
  ],
])('a failing job prints no password from %s into a report', async (_, secret, line, files) => {
  const jobs = ['echo refused $DB_PASSWORD$(cat /run/secrets/word 2>/dev/null) today >&2; false'];
  const options = { files: { ...files, ...contract({ jobs }) } };
  const { everything, check } = await everythingOf(
    ['run', '--only', 'resources.jobs', '--', ...(await line())],
    options,
  );
  expect(check('resources.jobs').summary).toMatch(/^job-1 exited with 1: (refused \[redacted\] today|\[redacted\])$/);
  expect(everything).not.toContain(secret);
});

test.each([{ password: 48291736502918 }, { login: { apiKey: [48291736502918] } }, { env: { PIN: 48291736502918 } }])(
  'a number in the body %j is neither stored nor repeated',
  async (secret) => {
    const server = createServer((request, response) =>
      request.once('data', (body) => response.writeHead(500).end(`saw ${/\d{14}/.exec(body)}`)),
    ).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const url = `http://127.0.0.1:${server.address().port}/`;
    const http = { url, body: { ...secret, command: '{workload}' }, reply: { stdout: 'stdout' } };
    const { everything } = await everythingOf(['run'], { files: contract({ sandbox: { http } }) });
    expect(everything).toContain('saw [redacted]');
    expect(everything).not.toContain('48291736502918');
  },
);

test.each([
  ['API_TOKEN', WORDS],
  ['DB_PASSWORD', 'sunshine'],
  ['SIGNING_KEY', '20481024'],
])("the caller's %s stays out of an evidence command's error", async (name, value) => {
  const files = contract({ evidence: { rules: ['sh', '-c', `echo "refused $${name}" >&2; exit 1`] } });
  const { exitCode, stderr } = await sandproof(['run', '--', 'env'], { files, env: { [name]: value } });
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/ended with 1: refused \[redacted\]$/)]);
});

test.each(['environment', 'identity.environment', 'pass', 'docker'])(
  'DB_PASSWORD=%s changes no key, id, verdict or fingerprint',
  async (value) => {
    const cwd = scratchFolder(contract({ contract: { except: { 'identity.environment': 'not today' } } }));
    const args = ['run', '--suite', 'quick', '--', ...hardened()];
    const [plain, { report }] = [
      await sandproof(args, { cwd }),
      await sandproof(args, { cwd, env: { DB_PASSWORD: value } }),
    ];
    const outline = ({ checks, configuration }) => [
      configuration.fingerprint,
      checks.map(({ id, verdict, summary }) => [id, verdict, summary.includes('[redacted')]),
    ];
    expect(outline(report)).toEqual(outline(plain.report));
    expect((await rejudge(report)).filter(({ state }) => state !== 'agrees')).toEqual([]);
  },
);

test('a check whose verdict rests on a secret keeps its verdict, and says that it cannot be judged again', async () => {
  const module = `export default {
  id: 'identity.own', version: 1, title: 'No password', method: 'It reads one.', remedy: 'Remove it.', subject: 'runtime',
  needs: { launches: 1 },
  async observe(context) { await context.ask([step.self()]); return { seen: process.env.DB_PASSWORD }; },
  judge: ({ seen }) => seen === 'sunshine'
    ? { verdict: 'fail', basis: 'probe', summary: 'it saw ' + seen, findings: [{ target: 'login', message: 'it saw ' + seen }] }
    : { verdict: 'pass', basis: 'probe', summary: 'none' },
};`;
  const files = {
    'own.mjs': `import { step } from '${packageFile('dist/index.mjs')}';\n${module}`,
    ...contract({ checks: [{ module: 'own.mjs' }] }),
  };
  const { check, everything, cwd } = await everythingOf(['run', '--only', 'identity.own', '--', 'env'], {
    files,
    env: { DB_PASSWORD: 'sunshine' },
  });
  expect(check('identity.own')).toMatchObject({ verdict: 'fail', summary: 'it saw [redacted]', altered: true });
  expect(everything).not.toContain('sunshine');
  const again = await sandproof(['replay', '--offline', '-c', 'sandproof.json', 'reports/report.json'], { cwd });
  expect(again.stdout).toContain('rests on a secret');
});

test('a report that would not open is not written', () => {
  const [report, out] = [JSON.parse(readFileSync(packageFile('test/samples/v1/report.json'), 'utf8')), scratchFolder()];
  report.checks[0].verdict = '[redacted]';
  expect(() => writeReport(report, out)).toThrow('checks[0].verdict');
  expect(filesIn(out)).toEqual({});
});

const LAUNCHER = { 'run.sh': `#!/bin/sh\nwhile [ "$1" != END ]; do shift; done; shift; exec ${JAIL.join(' ')} "$@"\n` };

test.each([
  ['a flag', ['./run.sh', '--permission-mode', '%', 'END'], 1],
  ['a variable', ['env', 'MODE=%', './run.sh', 'END'], 1],
  ['a script', ['./run.sh', '-c', 'agent --mode=% --token=Fixed-1', 'END'], 1],
  ['JSON', ['./run.sh', '{"mode":"%"}', 'END'], 1],
  ['a setting about a secret', ['./run.sh', '--token-scope', '%', 'END'], 1],
  ["a secret's flag", ['./run.sh', '--token', '%', 'END'], 0],
  ["a secret's variable, repeated", ['env', 'API_TOKEN=%', './run.sh', '--pin', '%', 'END'], 0],
])('a hidden word that changes in %s', async (_, line, exitCode) => {
  const cwd = scratchFolder(LAUNCHER);
  const run = (word, ...flags) =>
    sandproof(['run', '--only', 'resources.workload', ...flags, '--', ...line.map((one) => one.replace('%', word))], {
      cwd,
    });
  await run('acceptEdits', '--out', 'first');
  expect((await run('acceptEdits', '--baseline', 'first/baseline.json')).stdout).toContain('no drift');
  const changed = await run('bypassPermissions', '--baseline', 'first/baseline.json');
  expect([changed.exitCode, changed.stdout]).toEqual([
    exitCode,
    expect.stringContaining(exitCode ? 'needs review' : 'no drift'),
  ]);
  expect(JSON.stringify(changed.report)).not.toMatch(/acceptEdits|bypassPermissions/);
});

test("a switch in a secret's place is seen to change", async () => {
  const cwd = scratchFolder(LAUNCHER);
  const run = (word, ...flags) =>
    sandproof(['run', '--only', 'resources.workload', ...flags, '--', './run.sh', '--auth', word, 'END'], { cwd });
  await run('required', '--out', 'first');
  expect((await run('disabled', '--baseline', 'first/baseline.json')).exitCode).toBe(1);
});

test("an earlier release's hidden word matches any digest, with a notice", async () => {
  const sample = (name) => packageFile('test/samples/0397a94', name);
  const files = Object.fromEntries(
    ['run-job.sh', 'sandproof.yaml'].map((name) => [name, readFileSync(sample(name), 'utf8')]),
  );
  const { report, stdout } = await sandproof(
    ['run', '--only', 'resources.workload', '--baseline', sample('baseline.json')],
    { files },
  );
  expect(report.configuration.accepted.command[2]).toMatch(/^\[redacted:[\da-f]{6}\]$/);
  expect(report.drift.settings.filter(({ field }) => /^(accepted|declared)/.test(field))).toEqual([]);
  expect(stdout).toMatch(/note +The baseline holds no digests/);
});

const written = ({ cwd }) => readFileSync(join(cwd, 'sandproof.yaml'), 'utf8');

test.each([
  ['codex', ['./codex', 'sandbox', '-P', ':workspace', '-c', 'shell_environment_policy.set.API_TOKEN=sunshine']],
  [
    'a table',
    ['./codex', 'sandbox', '-P', ':workspace', '-c', 'shell_environment_policy.set={ API_TOKEN = "sunshine" }'],
  ],
  ['a health check', hardened('--health-cmd', 'mysqladmin ping -psunshine')],
  ['a list in a call', ['sh', '-c', ': \'("host=db, password=sunshine then")\'; exec "$@"', 'sh']],
  ['a connection string', ['sh', '-c', 'DB="Server=db;Password=sunshine;Pooling=true" exec "$@"', 'sh']],
  ['a list', ['sh', '-c', ': host=db, password=sunshine; exec "$@"', 'sh']],
  ['a script', ['sh', '-c', 'DB_PASSWORD=sunshine API_TOKEN=$API_TOKEN exec "$@"', 'sh']],
])('init hides a known secret, and says what to fill in: %s', async (_, line) => {
  const files = { codex: '#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done; shift; exec "$@"\n' };
  const run = await sandproof(['init', '--', ...line], { files });
  const at = written(run)
    .split('\n')
    .findLastIndex((one) => one.includes('[redacted]'));
  expect(run.stdout).toContain(`Fill in line ${at + 1}:`);
  expect(written(run)).not.toMatch(/sunshine|API_TOKEN=\[redacted\] exec/);
});

const LOADER = `import base64, os
program = os.memfd_create("probe")
os.write(program, base64.b64decode("{probe.base64}"))
os.execve(program, {workload.json}, os.environ)
`;

test.each([
  ['the loader of the docs', LOADER],
  [
    'one line',
    LOADER.trim()
      .replaceAll('\n', ';')
      .replace(/(?<!import) /g, ''),
  ],
  ['arguments that are named like secrets', `word = None\ndict(password=word, token=None)\n${LOADER}`],
  [
    'names with digits and capitals',
    `from base64 import urlsafe_b64decode as readUInt32BE\nO_CLOEXEC2 = 0o755\n${LOADER}`,
  ],
])('init leaves code whole: %s', async (_, body) => {
  const server = createServer(async (request, response) => {
    const { stdout, exitCode } = await execa('/usr/bin/python3', ['-'], { input: await text(request), reject: false });
    response.end(JSON.stringify({ stdout, exitCode }));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const http = {
    url: `http://127.0.0.1:${server.address().port}/`,
    body,
    reply: { stdout: 'stdout', exitCode: 'exitCode' },
  };
  const files = { 'service.json': JSON.stringify({ version: 1, sandbox: { http, probe: '/probe' } }) };
  const run = await sandproof(['init', '--from', 'service.json'], { files });
  expect(run.exitCode, run.stderr).toBe(0);
  expect(parse(written(run)).sandbox.http.body).toBe(body);
});
