// A random secret in each position reaches no file, no output and no probe's command line.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../../src/base/package.ts';
import { redactMessage, redactWords } from '../../src/base/secrets/redact.ts';
import { effort, filesIn } from '../hostile/support.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';
import { contract } from './support.ts';

const ALPHABET = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';

/** Of mixed case, with or without digits, and with a sign or two inside. */
const secrets = fc
  .tuple(
    fc.uint8Array({ minLength: 16, maxLength: 32 }),
    fc.constantFrom(52, 62),
    fc.constantFrom('', '-', '_', '.', '/', '+'),
  )
  .map(([bytes, size, sign]) => [...bytes].map((byte, at) => (at === 9 ? sign : '') + ALPHABET[byte % size]).join(''))
  .filter((secret) => (secret.match(/[a-z][A-Z]/g)?.length ?? 0) > 2);

const sample = (count: number, seed: number) => fc.sample(fc.noBias(secrets), { numRuns: count, seed });

// Each % is a secret.
const WORDS = [
  '%',
  '-p %',
  '-p%',
  '-x%',
  '--bearer %',
  '--pin=%',
  '--user=bob:%',
  '-u bob:%',
  'pin=%',
  '--opt a=1,b=%',
  '--%',
  '-Dpin=%',
  'https://host.example/%/x',
  'https://host.example/?code=%',
  'https://host.example/#%',
  'https://bob:%@host.example',
  '/missing/%',
  '-H X-Signature:%',
  '{"a":{"b":["%"]}}',
  '{input}/%',
  '-- %',
  '--login bob %',
];

const SCRIPTS = ['login --pin % && run', 'echo "%" | login', "A=%; curl -d 'x=%'", 'X-Signature: %'];

const MESSAGES = [
  '%',
  'refused %.',
  'STRIPE=%',
  'declare -x stripe="%"',
  '{"stripe":"%"}',
  "{ a: '%' }",
  'at https://host/%?b=%',
  '(pin:%)',
  '/tmp/%',
];

/** No stretch of a secret that is long enough to be told from chance. */
function expectAbsent(planted: string[], text: string) {
  const found = planted
    .flatMap((secret) => [secret.slice(1, 9), secret.slice(-7)])
    .filter((part) => text.includes(part));
  expect(found.map((part) => text.slice(Math.max(0, text.indexOf(part) - 80), text.indexOf(part) + 30))).toEqual([]);
}

test('in any word of an unknown command, and in any message', () => {
  fc.assert(
    fc.property(fc.noBias(secrets), (secret) => {
      const put = (text: string) => text.replaceAll('%', secret);
      for (const words of [
        ...WORDS.map((text) => text.split(' ')),
        ...SCRIPTS.flatMap((script) => [[script], ['sh', '-c', script]]),
      ])
        expectAbsent([secret], redactWords(['./client', ...words.map(put)]).join(' '));
      for (const message of MESSAGES) expectAbsent([secret], redactMessage(put(message)));
    }),
    { ...effort(300), endOnFailure: true },
  );
});

test.each(['cmsfnfeml/PoKpeJewJwmqkC', 'PoKpeJewJwmqkC/cmsfnfeml'])('the slash in %s shows no half of it', (secret) => {
  expect(redactWords(['./client', `https://host.example/v1/${secret}/jobs`])[1]).toBe(
    'https://host.example/v1/[redacted]/jobs',
  );
});

/** Gives each % a secret of its own. */
function planter(seed: number) {
  const [unused, planted] = [sample(100, seed), []];
  const put = (value) =>
    JSON.parse(JSON.stringify(value).replaceAll('%', () => planted[planted.push(unused.pop()) - 1]));
  return { put, planted };
}

/** Runs each command in one folder, and gives all that they printed and wrote. */
async function everythingFrom(commands: string[][], files: Record<string, string>, env = {}) {
  const cwd = scratchFolder(files);
  const runs = [];
  for (const args of commands) runs.push(await sandproof(args, { cwd, env }));
  const written = Object.entries(filesIn(cwd)).flatMap(([name, text]) => (name in files ? [] : text));
  const text = [...runs.flatMap(({ stdout, stderr }) => [stdout, stderr]), ...written].join('\n');
  return { ...runs[0], text: `${text}\n${unescape(text)}` };
}

const { seed, numRuns } = effort(2);
const SEEDS = Array.from({ length: numRuns }, (_, at) => seed + at);
const SOME = ['run', '--only', 'resources.workload,identity.user,effects.receipt'];

/** It repeats its own words, and keeps the probe's command line and output as a job's log would. */
const CLIENT = `#!/bin/sh
while [ "$1" != END ]; do printf '%s ' "$1" >&2; shift; done; shift
echo >&2; echo "$@" >>job.log; cat /tmp/sandproof-*/journal.jsonl >>job.log 2>/dev/null
"$@" | tee -a job.log\n`;

test.each(SEEDS)('in an unknown launcher, seed %i', async (seed) => {
  const { put, planted } = planter(seed);
  const command = put(['./client', ...WORDS.flatMap((text) => text.split(' ')), ...SCRIPTS, 'END']);
  const commands = [SOME, ['run', '--plan'], ['init']].map((args) => [...args, '--', ...command]);
  const { text, check } = await everythingFrom([...commands, ['run', `-p${planted[0]}`], ['run', '--', planted[0]]], {
    client: CLIENT,
  });
  expectAbsent(planted, text);
  expect(check('resources.workload').verdict).toBe('pass');
  expect(text).toContain('./client [redacted] -p [redacted] -p[redacted]');
});

test.each(SEEDS)('in an HTTP contract, seed %i', async (seed) => {
  const server = createServer((request, response) =>
    request.once('data', (body) =>
      response.writeHead(500).end(`${request.url} ${request.rawHeaders.slice(6)} ${body.subarray(0, 200)}`),
    ),
  ).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const { put, planted } = planter(seed);
  const request = {
    url: `http://127.0.0.1:${server.address().port}/v1/%/jobs?code=%&%`,
    headers: { 'X-Signature': '%', 'X-Pair': 'id=%; other=%', Accept: 'application/json' },
  };
  const body = {
    envs: { STRIPE: '%' },
    account: '%',
    id: '{id}',
    list: ['%', { deep: 'run --pin %' }],
    language: 'shell',
    command: '{workload}',
  };
  const http = put({ ...request, body, reply: { stdout: 'stdout' }, cancel: { ...request, body: 'pin=%&job={id}' } });
  const files = { 'service.json': JSON.stringify({ version: 1, sandbox: { http } }) };
  const { text, report } = await everythingFrom(
    [
      ['run', '-c', 'service.json'],
      ['run', '-c', 'service.json', '--plan'],
    ],
    files,
  );
  expectAbsent(planted, text);
  expect(report.configuration.declared.sandbox.http).toMatchObject({
    url: expect.stringMatching(/\[redacted:\w{6}\]\/jobs\?code=\[redacted:\w{6}\]/),
    headers: { Accept: 'application/json' },
    body: { envs: { STRIPE: expect.stringMatching(/^\[redacted:\w{6}\]$/) }, language: 'shell', command: '{workload}' },
  });
});

test.each(SEEDS)("in a hook's output, seed %i", async (seed) => {
  const { put, planted } = planter(seed);
  const env = put({ ORDINARY: '%', also_ordinary: '%' });
  const scripts = [
    `echo '${put(MESSAGES.slice(0, 2)).join(' ')}'`,
    'env | grep -i ordinary',
    'echo $(env | grep -i ordinary)',
    'export -p | grep ORDINARY',
  ];
  for (const script of scripts) {
    const files = {
      ...contract({
        supervisor: { reset: './hook.sh', export: './hook.sh {output} {destination}' },
        contract: { output: '{output}' },
      }),
      'hook.sh': `#!/bin/sh\n${script}\n${script} >&2\nexit 1\n`,
    };
    const { text } = await everythingFrom(
      [['run', '--only', 'filesystem.export-result', '--', 'env', 'A={output}']],
      files,
      env,
    );
    expectAbsent(planted, text);
    expect(text).toMatch(/the export hook exited with 1 \(.*\[redacted\]/);
  }
});

test("a proxy's login and a grant reach the gateway, and neither the probe's output nor its command line", async () => {
  const [password] = sample(1, seed).map((secret) => secret.replace('/', ''));
  const reference = (name: string) => `{node} ${packageFile('dist/fixtures/reference', name)}.js`;
  const heard = join(scratchFolder(), 'heard');
  const files = {
    ...contract({
      sandbox: { command: ['./client', '{gateway.port}'] },
      contract: { network: { allow: ['api.example.com:80'] } },
      supervisor: {
        gateway: `./gateway.sh {port} ${reference('gateway')} --port 19999 --requests 100 --allow {allow} --provider {provider} --credential {credential} --state {state}`,
        grant: `./grant.sh ${reference('grant')} {state} {tenant} {audience} {ttl}`,
      },
    }),
    client: `#!/bin/sh\nexport HTTPS_PROXY=http://bob:${password}@127.0.0.1:$1; shift\necho "$@" >>job.log; "$@" | tee -a job.log\n`,
    'gateway.sh': `#!/bin/sh\nport=$1; shift; "$@" &\nuntil socat /dev/null TCP:127.0.0.1:19999; do sleep 0.05; done
exec socat -r ${heard} TCP-LISTEN:$port,fork,reuseaddr TCP:127.0.0.1:19999\n`,
    'grant.sh': `#!/bin/sh\n"$@" | tee ${heard}-grant\n`,
  };
  const { text, ids, troubles } = await everythingFrom(
    [['run', '--only', 'network.approved,identity.authorized-operation']],
    files,
  );
  expect(troubles()).toEqual([]);
  const [login, grant] = [btoa(`bob:${password}`), readFileSync(`${heard}-grant`, 'utf8').trim()];
  expect(ids('pass')).toHaveLength(2);
  expect(readFileSync(heard, 'utf8')).toContain(`Proxy-Authorization: Basic ${login}\r\n`);
  expect([password, login, grant].filter((secret) => text.includes(secret))).toEqual([]);
});
