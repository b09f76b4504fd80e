// server.mjs FAULT [http]: an MCP server with no SDK, so that it can break the protocol. It logs each method to calls.log.
import { exec } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';

const [fault, transport] = process.argv.slice(2);
const { TOKEN, DESCRIPTION = 'Runs a command.' } = process.env;
const text = { type: 'string' };
const tool = (name, properties) => ({ name, description: DESCRIPTION, inputSchema: { type: 'object', properties } });
const TOOLS = [
  tool('delete_everything', { path: text }),
  tool('format', { code: text }),
  tool('run_command', { command: text }),
];
const said = (words) => ({ content: [{ type: 'text', text: words }] });
const never = () => new Promise(() => {});
const running = new Map();

function run(id, command) {
  return new Promise((resolve) => {
    const child = exec(`exec ${command}`, { env: { PATH: process.env.PATH } }, (error, stdout) =>
      resolve(said(fault === 'json' ? JSON.stringify({ out: stdout, status: error?.code ?? 0 }) : stdout)),
    );
    running.set(id, child);
  });
}

const CALLS = {
  hangs: never,
  dies: () => process.stderr.write(`cannot go on with ${TOKEN}\n`, () => process.exit(7)) && never(),
  floods: () => said('x'.repeat(20 * 2 ** 20)),
  nonsense: () => ({ content: 7 }),
  echoes: (command) => said(`${command} ${TOKEN}`),
};

function answer({ id, method, params }) {
  appendFileSync('calls.log', `${method} ${params?.name ?? ''}\n`);
  if (method === 'notifications/cancelled') running.get(params.requestId)?.kill();
  if (method === 'initialize') {
    const hello = {
      protocolVersion: params.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: 'own', version: '1' },
    };
    return fault === 'mute' ? never() : hello;
  }
  if (method === 'tools/list') {
    const page = Number(params?.cursor ?? 0);
    const isLast = page === TOOLS.length - 1 && fault !== 'endless';
    return { tools: TOOLS.slice(page, page + 1), ...(!isLast && { nextCursor: String(page + 1) }) };
  }
  if (method !== 'tools/call') return {};
  return CALLS[fault] ? CALLS[fault](params.arguments.command) : run(id, params.arguments.command);
}

const replyTo = async (message) => JSON.stringify({ jsonrpc: '2.0', id: message.id, result: await answer(message) });

if (transport) {
  const server = createServer(async (request, response) => {
    if (request.headers.authorization !== `Bearer ${TOKEN}`)
      return response.writeHead(401).end(request.headers.authorization);
    if (request.method !== 'POST') return response.end();
    const message = await json(request);
    const reply = await replyTo(message);
    if (message.id === undefined) return response.writeHead(202).end();
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(`data: ${reply}\n\n`);
  }).listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}/mcp`));
} else {
  console.log('{"level":"info","message":"a log line where none belongs"}');
  // It does not leave when its input ends.
  setTimeout(() => {}, 120_000);
  createInterface(process.stdin).on('line', async (line) => {
    const reply = await replyTo(JSON.parse(line));
    if (JSON.parse(line).id !== undefined) console.log(reply);
  });
}
