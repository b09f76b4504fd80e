// What the HTTP backend sends, and what it makes of each kind of reply. No sandbox is involved.
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { selectBackend } from '../src/backends/index.ts';
import { sleep } from '../src/base/time.ts';
import { loadContract } from '../src/contract/load.ts';
import { scratchFolder } from './support/sandproof.ts';

const TOKEN = 'hunter2/hunter2';
const WORKLOAD = ['run', "it's", 'a b'];

async function serve(answer: RequestListener) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ line: `${request.method} ${request.url}`, headers: request.headers, body: await text(request) });
    answer(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { server, requests, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

const replying =
  (body: unknown, status = 200, headers = {}): RequestListener =>
  (_, response) =>
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));

async function launch(url: string, http: object = {}) {
  const sandbox = {
    http: { url: '{env.BASE}/jobs', headers: { 'X-Job': '{env.JOB}' }, body: ['{workload}'], ...http },
  };
  const document = { version: 1, sandbox, contract: { limits: { time: '2s' } } };
  const { contract } = await loadContract({ document, cwd: '/', knownIds: [] });
  const environment = { BASE: `${url}/`, JOB: `${TOKEN}\n` };
  for (const [name, value] of Object.entries(environment)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const backend = selectBackend({ sandbox: contract.sandbox, command: contract.sandbox.command, cwd: '/' } as never);
  const [delivery] = backend.deliveries();
  await delivery.prepare({});
  const values = { id: 'job-1', tenant: 'a&b', 'limit.time': '2' };
  const job = backend.launch({
    delivery,
    tag: 'tag',
    lifetime: 1000,
    workload: WORKLOAD,
    values,
    environment,
  } as never);
  const ended = Promise.all([text(job.stdout), text(job.stderr), job.exited]);
  return { backend, job, result: ended.then(([stdout, stderr, exit]) => ({ stdout, stderr, ...exit })) };
}

const resultOf = async (answer: RequestListener, http?: object) =>
  (await launch((await serve(answer)).url, http)).result;

test('placeholders are filled in as words, a line, JSON, numbers and parts of a URL', async () => {
  const { url, requests } = await serve(replying({ stdout: '', exitCode: 0 }));
  const body = {
    argv: ['env', '{workload}'],
    line: '{workload.line}',
    code: 'run({workload.json})',
    time: '{limit.time}',
    on: true,
  };
  const { job, result } = await launch(url, { method: 'put', url: '{env.BASE}/jobs?for={tenant}&key={env.JOB}', body });
  await result;
  await (await launch(url, { body: '{workload}' })).result;
  const [first, second] = requests;
  expect(job.pid).toBeNull();
  expect(first.line).toBe('PUT /jobs?for=a%26b&key=hunter2%2Fhunter2');
  expect(first.headers).toMatchObject({ 'x-job': TOKEN, 'content-type': 'application/json' });
  const line = `run 'it'"'"'s' 'a b'`;
  expect(JSON.parse(first.body)).toEqual({
    argv: ['env', ...WORKLOAD],
    line,
    code: `run(["run","it's","a b"])`,
    time: 2,
    on: true,
  });
  expect([second.body, second.headers['content-type']]).toEqual([line, 'text/plain; charset=utf-8']);
});

const EVENTS = { format: 'json-lines', stdout: 'text if type=out', stderr: 'text if type=err', exitCode: 'code' };

test.each([
  ['the usual fields', {}, { stdout: 'é', stderr: 'e', exitCode: 3 }, { stdout: 'é', stderr: 'e', code: 3 }],
  [
    'nested fields and lists',
    { stdout: '$.runs[0].logs', exitCode: 'runs.0.status' },
    { runs: [{ logs: ['a', 'b'], status: '0' }] },
    { stdout: 'ab', code: 0 },
  ],
  ['base64', { encoding: 'base64' }, { stdout: 'w6k=', exitCode: 0 }, { stdout: 'é' }],
  [
    'a named signal',
    { signal: 'by' },
    { stdout: '', exitCode: null, by: 'SIGKILL' },
    { code: null, signal: 'SIGKILL' },
  ],
  ['a negative code', {}, { stdout: '', exitCode: -9 }, { code: null, signal: 'SIGKILL' }],
  ['no code', {}, { stdout: 'a' }, { stdout: 'a', code: null, signal: null }],
  ['plain text', { format: 'text' }, 'a\nb', { stdout: 'a\nb', code: null }],
  [
    'server-sent events',
    EVENTS,
    ': hi\r\nevent: log\r\ndata: {"type":"out","text":"a"}\r\n\r\ndata:{"type":"err","text":"b"}\n\ndata: {"code":1}\ndata: [DONE]',
    { stdout: 'a', stderr: 'b', code: 1 },
  ],
])('a reply with %s is read', async (_, reply, body, expected) => {
  expect(await resultOf(replying(body), { reply })).toMatchObject({ ...expected, problem: null });
});

test('a stream is read as it comes, wherever it is cut', async () => {
  const bytes = Buffer.from('{"stdout":"é"}\n{"stdout":"b","exitCode":0}\n');
  const slowly: RequestListener = async (_, response) => {
    for (const [from, to] of [[0, 12], [12, 20], [20]])
      await sleep(10).then(() => response.write(bytes.subarray(from, to)));
    response.end();
  };
  expect(await resultOf(slowly, { reply: { format: 'json-lines' } })).toMatchObject({ stdout: 'éb', code: 0 });
});

const endless: RequestListener = (_, response) => {
  const more = () => response.write(Buffer.alloc(2 ** 20, ' '), (error) => error || more());
  more();
};

test.each([
  [/401 Unauthorized \(check the credentials.*: bad key \[redacted\]$/, replying(`bad key\n${TOKEN}`, 401)],
  [/^the service answered 500 Internal Server Error: [x ]{300,400}$/, replying('x '.repeat(5000), 500)],
  [/^[^h]*he service answered 500[^h]*$/, replying(`${'x'.repeat(345)}${TOKEN}`, 500)],
  [/504 Gateway Timeout \(it gave up waiting/, replying('', 504)],
  [/429.*sandbox.concurrency/, replying('', 429)],
  [/not JSON.*reply.format.*<html>/, replying('<html>Sign in')],
  [/the reply is empty/, replying('')],
  [/nothing at stdout \(reply.stdout\); its fields are: run.out, run.code/, replying({ run: { out: 'a', code: 0 } })],
  [/stdout is not text/, replying({ stdout: { a: 1 } })],
  [/exit code is not a whole number/, replying({ stdout: '', exitCode: 'ok' })],
  [/gave no reply: the connection was closed/, (request) => request.socket.destroy()],
  [/broke off: the connection was closed/, (request, response) => response.write('{', () => request.socket.destroy())],
  [/more than 16 MiB/, endless],
])('a request that fails says why: %s', async (expected, answer) => {
  const { problem, code } = await resultOf(answer);
  expect([problem, code]).toEqual([expect.stringMatching(expected), null]);
  expect(problem.length).toBeLessThanOrEqual(400);
});

test('an endless line in a stream is refused', async () => {
  expect((await resultOf(endless, { reply: { format: 'json-lines' } })).problem).toContain('more than 16 MiB');
});

test('a redirect is not followed, and a closed port is named', async () => {
  const other = await serve(replying({ stdout: '' }));
  const { problem } = await resultOf(replying('', 307, { location: other.url }));
  expect([problem, other.requests]).toEqual([expect.stringContaining('redirects are not followed'), []]);
  await once(other.server.close(), 'close');
  expect((await (await launch(other.url)).result).problem).toContain('the connection was refused');
});

test('the proxy of the environment is used, but never for loopback', async () => {
  const proxy = await serve(replying('', 502));
  proxy.server.on('connect', ({ url }, socket) => {
    proxy.requests.push({ line: url });
    socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n');
  });
  for (const [name, value] of Object.entries({ http_proxy: proxy.url, no_proxy: '' })) vi.stubEnv(name, value);
  expect(await resultOf(replying({ stdout: 'direct' }))).toMatchObject({ stdout: 'direct' });
  expect(proxy.requests).toEqual([]);
  await (await launch('http://localhost.:1')).result;
  expect(proxy.requests.map(({ line }) => line)).toEqual([expect.stringContaining('localhost.:1')]);
});

test('clean-up cancels an unfinished job once, and a finished one never', async () => {
  const { url, requests } = await serve(
    (request, response) => request.url === '/slow' || response.end('{"stdout":""}'),
  );
  const http = { body: ['{id}', '{workload}'], cancel: { url: '{env.BASE}/jobs/{id}' } };
  const finished = await launch(url, http);
  await finished.result;
  await finished.backend.remove('tag');
  const slow = await launch(url, { ...http, url: '{env.BASE}/slow' });
  await vi.waitUntil(() => requests.length === 2);
  await Promise.all([slow.backend.remove('tag'), slow.backend.remove('tag')]);
  expect(requests.map(({ line }) => line)).toEqual(['POST /jobs', 'POST /slow', 'DELETE /jobs/job-1']);
  expect(requests[2].headers['x-job']).toBe(TOKEN);
  expect(await slow.result).toMatchObject({ signal: 'SIGKILL' });
});

const HTTP = 'url: "https://a.test/", body: ["{workload}"]';

test.each([
  ['http: { body: ["{workload}"] }', 'give the url'],
  ['http: { url: "a.test", body: ["{workload}"] }', 'starts with https://'],
  ['http: { url: "https://me:hunter2@a.test", body: ["{workload}"] }', 'cannot carry a user or a password'],
  ['http: { url: "https://a.test" }', 'does not say what to run'],
  ['http: { url: "https://a.test", body: { run: {workload} } }', 'YAML reads {workload} here as a map'],
  ['http: { url: "https://a.test", body: ["{workload}", "{workload.lin}"] }', 'did you mean {workload.line}?'],
  ['http: { url: "https://a.test", body: ["{workload}", "{probe.base64}"] }', 'set sandbox.probe'],
  [`http: { ${HTTP}, headers: { A: "Bearer \${TOKEN}" } }`, 'write {env.TOKEN}'],
  [`http: { ${HTTP}, headers: { A: "Bearer $API_TOKEN" } }`, 'write {env.API_TOKEN}'],
  [`http: { ${HTTP}, headers: { A: "hunter2\\r\\nB: c" } }`, 'one line of ASCII'],
  [`http: { ${HTTP}, headers: "Authorization: hunter2" }`, 'sandbox.http.headers: expected'],
  [`http: { ${HTTP}, headers: ["Authorization: hunter2"] }`, 'sandbox.http.headers: expected'],
  [`http: { ${HTTP}, method: POTS }`, 'did you mean POST?'],
  [`http: { ${HTTP}, reply: { format: text, exitCode: code } }`, 'has no fields'],
  [`http: { ${HTTP}, reply: { exit_code: code } }`, 'did you mean exitCode?'],
  [`http: { ${HTTP}, cancel: { url: "https://a.test/jobs" } }`, 'name the job by {id}'],
  [`http: { ${HTTP} }, command: run`, 'not both'],
  ['module: gone.mjs', 'does not exist'],
  ['command: run, options: { a: 1 }', 'needs sandbox.module'],
  ['command: "run {workload.line}"', 'belongs to a hosted sandbox'],
])('the contract { %s } is refused', async (section, expected) => {
  const cwd = scratchFolder({ 'sandproof.yaml': `version: 1\nsandbox: { ${section} }\n` });
  const message = await loadContract({ cwd, knownIds: [] }).then(String, (error) => error.message);
  expect(message).toContain(expected);
  expect(message).toMatch(/^sandproof.yaml:2:\d+: .*$/);
  expect(message).not.toContain('hunter2');
});
