#!/usr/bin/env node
// The service. README.md describes its two requests.
import { execFile, spawn } from 'node:child_process';
import { createHash, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { chmod, mkdir, mkdtemp, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { connect, createServer as createRelay } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const { RUNNER_TOKEN, RUNNER_FOLDER = '/run/code-runner', PORT = '8123', PROXY_PORT = '3128' } = process.env;
if (!RUNNER_TOKEN) throw new Error('set RUNNER_TOKEN to the token that callers must send');
const REQUEST_BYTES = 16 * 2 ** 20;

const script = (name) => fileURLToPath(new URL(name, import.meta.url));
const run = (name, ...words) => promisify(execFile)(script(name), words);
const digest = (text) => createHash('sha256').update(text).digest();
const proxy = join(RUNNER_FOLDER, 'proxy.sock');
/** By id, how to cancel each job that is running. */
const running = new Map();

async function resultsOf(workspace, folder) {
  await run('export.mjs', workspace, folder);
  const files = [];
  for (const name of await readdir(folder, { recursive: true }))
    if ((await stat(join(folder, name))).isFile()) files.push([name, await readFile(join(folder, name), 'base64')]);
  return { files: Object.fromEntries(files) };
}

async function runJob({ command, files }, signal, send) {
  const folder = await mkdtemp(join(RUNNER_FOLDER, 'job-'));
  const [input, workspace, results] = ['in', 'out', 'results'].map((name) => join(folder, name));
  try {
    for (const one of [input, workspace, results]) await mkdir(one);
    for (const [name, content] of Object.entries(files)) await writeFile(join(input, name), content, 'base64');
    for (const name of ['.', ...Object.keys(files)]) await chmod(join(input, name), 0o755);
    if (signal.aborted) return { exitCode: 143 };
    const launcher = spawn(script('run-job.mjs'), [input, workspace, proxy, ...command], { stdio: 'pipe' });
    signal.addEventListener('abort', () => launcher.kill());
    for (const stream of ['stdout', 'stderr'])
      launcher[stream].setEncoding('utf8').on('data', (text) => send({ [stream]: text }));
    const [exitCode] = await once(launcher, 'close');
    return { exitCode, ...(await resultsOf(workspace, results).catch(({ stderr }) => ({ error: stderr }))) };
  } finally {
    await run('clean-up.sh', workspace);
    await rm(folder, { recursive: true });
  }
}

async function answer(request, response) {
  const refuse = (status, why) => response.writeHead(status).end(`${why}\n`);
  if (!timingSafeEqual(digest(request.headers.authorization ?? ''), digest(`Bearer ${RUNNER_TOKEN}`)))
    return refuse(401, 'the token is wrong');
  const id = /^\/jobs\/([\w-]+)$/.exec(request.url)?.[1];
  if (request.method === 'DELETE' && running.has(id)) return response.end(running.get(id).abort());
  if (request.method !== 'POST' || !id) return refuse(404, 'there is no such job');
  if (!(request.headers['content-length'] <= REQUEST_BYTES)) return refuse(413, 'a request may hold 16 MiB');
  const { command, files = {} } = (await json(request).catch(() => null)) ?? {};
  if (!Array.isArray(command) || command.length === 0) return refuse(400, 'command must be a list of words');
  if (!Object.keys(files).every((name) => /^\w[\w.-]*$/.test(name))) return refuse(400, 'a file needs a plain name');
  if (running.has(id)) return refuse(409, 'that job is running');

  const job = new AbortController();
  running.set(id, job);
  response.on('close', () => job.abort());
  const send = (message) => response.write(`${JSON.stringify(message)}\n`);
  send(await runJob({ command, files }, job.signal, send).finally(() => running.delete(id)));
  response.end();
}

// Containers have no network. They reach squid through this socket.
await rm(proxy, { force: true });
const relay = createRelay({ allowHalfOpen: true }, (job) =>
  pipeline(job, connect(Number(PROXY_PORT), '127.0.0.1'), job, () => {}),
);
await once(relay.listen({ path: proxy, writableAll: true }), 'listening');

const server = createServer((request, response) =>
  answer(request, response).catch((error) => {
    console.error(error);
    response.destroy();
  }),
);
await once(server.listen(Number(PORT), '127.0.0.1'), 'listening');
console.log(`http://127.0.0.1:${server.address().port}`);
