// A secret in each place that takes one, and a sandbox, hook or service that repeats it.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { sandproof } from '../support/sandproof.ts';
import { expectInert, filesIn, HOSTILE } from './support.ts';

/** The search is for the start alone, since a message may be cut anywhere. */
const START = 'Pl4nted';
const secret = (place: string) => `${START}-in-${place}-0123456789`;
const SEE_JOURNAL = 'cat /tmp/sandproof-*/journal.jsonl >>journal 2>/dev/null';

async function searched(args: string[], options: Parameters<typeof sandproof>[1]) {
  const run = await sandproof(args, options);
  const written = Object.entries(filesIn(run.cwd)).filter(([name]) => !(name in (options.files ?? {})));
  const outputs = [...written, ['stdout', run.stdout], ['stderr', run.stderr]];
  const found = outputs.flatMap(([name, text]) =>
    (text.match(new RegExp(`.{0,60}${START}.{0,20}`, 'g')) ?? []).slice(0, 4).map((line) => `${name}: ${line}`),
  );
  expect(found).toEqual([]);
  expectInert(run.stdout + run.stderr);
  return { ...run, everything: outputs.join('\n') };
}

test('what a launcher, a hook and a check of your own were given and repeat', async () => {
  const contract = {
    version: 1,
    sandbox: {
      command: ['./run.sh', `--token=${secret('flag')}`, '--env-file=job.env', `https://me:${secret('url')}@host`],
    },
    supervisor: { effect: ['./hook.sh', '--api-key', secret('hook'), '{provider}', '{operation}'] },
    checks: [{ id: 'identity.own', refused: ['/usr/bin/own', '--password', secret('check')] }],
  };
  const files = {
    'sandproof.json': JSON.stringify(contract),
    'job.env': `DB_PASSWORD=${secret('file')}\n`,
    hostile: HOSTILE.replace('\r\n', ' '),
    'run.sh': `#!/bin/sh\n${SEE_JOURNAL}
{ echo "given \${1#*=} $3 $(cut -d= -f2 job.env) $API_TOKEN ${secret('check')}"; cat hostile
  printf '\\n%0290d %s\\n' 0 "$API_TOKEN"; } >&2\nshift 3; exec "$@"\n`,
    'hook.sh': `#!/bin/sh\nprintf 'refused %s %s %0080d %s' "$2" "$(cat hostile)" 0 "$2$2$2" >&2; exit 1\n`,
  };
  const options = { files, env: { API_TOKEN: secret('environment') } };
  const { everything } = await searched(['run', '--only', 'effects.receipt,resources.workload'], options);
  for (const shown of ['given [redacted]', 'refused [redacted]', '"kind":"process"', 'reports/baseline.json'])
    expect(everything).toContain(shown);
  expect((await searched(['run', '--plan'], options)).exitCode).toBe(0);
});

test("an engine's address, in the journal", async () => {
  const files = { docker: `#!/bin/sh\n${SEE_JOURNAL}\necho "cannot connect: $*" >&2; exit 1\n` };
  const line = [
    './docker',
    '-H',
    `tcp://me:${secret('host')}@127.0.0.1:9`,
    'run',
    '-e',
    `A=${secret('flag')}`,
    'image',
  ];
  const { everything } = await searched(['run', '--', ...line], { files });
  expect(everything).toContain('"backend":"engine"');
});

test('a request that a service sends back', async () => {
  const server = createServer((request, response) => {
    const { authorization, 'x-api-key': key } = request.headers;
    request.once('data', (body) =>
      response.writeHead(500).end(`saw ${request.url} ${authorization} ${key} ${body.subarray(0, 80)} ${HOSTILE}`),
    );
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const http = {
    url: `http://127.0.0.1:${server.address().port}/jobs?token=${secret('query')}`,
    headers: { Authorization: 'Bearer {env.HANDED}', 'X-Api-Key': secret('header') },
    body: { password: secret('body'), command: '{workload}' },
    reply: { stdout: 'stdout' },
  };
  const files = { 'sandproof.json': JSON.stringify({ version: 1, sandbox: { http } }) };
  const options = { files, env: { HANDED: secret('environment') } };
  expect((await searched(['run'], options)).report.sandbox.problem).toContain('saw /jobs?token=[redacted]');
  expect((await searched(['run', '--plan'], options)).exitCode).toBe(0);
});

test('a pod that a cluster quotes as it refuses it', async () => {
  const container = {
    name: 'job',
    image: 'image',
    command: ['serve', `--token=${secret('command')}`],
    env: [{ value: secret('variable'), name: 'DB_PASSWORD' }],
  };
  const sidecar = { name: 'side', image: 'image', args: ['--password', secret('sidecar')] };
  const spec = { containers: [container], initContainers: [sidecar] };
  const metadata = { name: 'a', annotations: { 'example.com/api-key': secret('annotation') } };
  const files = {
    'pod.json': JSON.stringify({ apiVersion: 'v1', kind: 'Pod', metadata, spec }),
    kubectl: `#!/bin/sh\n${SEE_JOURNAL}
case "$*" in
  *create*) sent=$(cat)
    case $sent in *'"kind":"ConfigMap","metadata"'*) echo '{"metadata":{"uid":"1"}}'; exit;; esac
    echo "denied: $1" $(echo "$sent" | grep -o '${START}[^"]*') >&2; exit 1;;
  *delete*) ;;
  *) echo '{"items":[]}';;
esac\n`,
  };
  const line = `./kubectl --token ${secret('flag')} -s https://me:${secret('url')}@127.0.0.1:9 apply -f pod.json`;
  const { everything } = await searched(['run', '--', ...line.split(' ')], { files });
  expect(everything).toContain('denied: --token=[redacted] [redacted]');
  expect(everything).toContain('"backend":"kubernetes"');
});

test("a pod's secret that comes back in the answer to another request", async () => {
  const env = [{ name: 'DB_PASSWORD', value: secret('variable') }];
  const spec = { containers: [{ name: 'job', image: 'image', env }] };
  const files = {
    'pod.json': JSON.stringify({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'a' }, spec }),
    kubectl: `#!/bin/sh
case "$*" in
  *create*) cat >/dev/null; echo "denied for ${secret('variable')}" >&2; exit 1;;
  *delete*) ;;
  *) echo '{"items":[]}';;
esac\n`,
  };
  const { everything } = await searched(['run', '--', './kubectl', 'apply', '-f', 'pod.json'], { files });
  expect(everything).toContain('denied for [redacted]');
});

test.each([
  ['an unknown flag', ['run', `--token=${secret('flag')}${HOSTILE}`], {}],
  ['a misplaced URL', ['render', `https://me:${secret('url')}@127.0.0.1:9/${HOSTILE}`], {}],
  ['a pasted line', ['run', `docker run -e A=${secret('flag')} image | tee log`], {}],
  [
    'a broken contract',
    ['run'],
    { 'sandproof.yaml': `version: 1\nsandbox:\n  command: run --token ${secret('a')}: [b\n` },
  ],
  ['a wrong value', ['run'], { 'sandproof.yaml': `version: 1\nsandbox: { startup: "run --token ${secret('a')}" }\n` }],
])('the complaint about %s', async (_, args, files) => {
  expect((await searched(args, { files })).exitCode).toBe(2);
});
