// The keys of `sandbox` that describe a hosted sandbox.
import { Type } from 'typebox';
import type { Json } from '../base/json.ts';
import { described, either } from '../base/schema.ts';
import { ENCODINGS, REPLY_FORMATS } from './hosted-types.ts';
import { choice, command, section, text } from './schema-parts.ts';

const texts = (description: string, example: Record<string, string>) =>
  described(
    Type.Unsafe<Record<string, string | number | boolean>>({
      type: 'object',
      additionalProperties: { type: ['string', 'number', 'boolean'], examples: Object.values(example) },
    }),
    `${description} {env.NAME} takes a credential from the environment.`,
    example,
  );

const headers = texts('Headers.', { Authorization: 'Bearer {env.SANDBOX_TOKEN}' });

const request = (method: string, url: string) => ({
  url: text('Where the request goes. Redirects are not followed.', url),
  method: text(`Default: ${method}.`, method),
  headers,
  body: described(
    Type.Unsafe<Json>({ type: ['string', 'object', 'array'] }),
    'Text, or a map or list that is sent as JSON, with placeholders in its strings.',
    { command: '{workload}' },
  ),
});

const reply = (format: string) =>
  section(
    "Where the reply holds the job's output, which is a string or a list of strings. A path is dotted, as in runs.0.output, and may end in a condition: data if type=stdout.",
    {
      format: choice(
        `One JSON value, a stream of them (also as server-sent events), or the output itself, which has no exit code. Default: ${format}.`,
        [...REPLY_FORMATS],
      ),
      encoding: choice('How stdout and stderr are written in JSON. Default: text.', [...ENCODINGS]),
      stdout: text('The path of the standard output. Default: stdout.', 'result.stdout'),
      stderr: text('The path of the standard error. Default: stderr.', 'result.stderr'),
      exitCode: text('The path of the exit code. Default: exitCode.', 'result.exit_code'),
      signal: text(
        'The path of the signal that ended the job, if the service tells it apart. A negative exit code counts as one too.',
        'result.signal',
      ),
    },
  );

const jupyterUrl = text("The server's address. It may be pasted as the server prints it.", 'http://127.0.0.1:8888');

export const hostedKeys = {
  http: section(
    'In place of a command: the request that runs one job on a service, and whose reply ends when the job has. For an API that must be polled, write a module.',
    {
      ...request('POST', 'https://sandbox.example.com/v1/jobs'),
      reply: reply('json'),
      cancel: section(
        "The request that cancels a job. It has the first request's headers, unless it names its own, and both must hold {id}. Without it, cancelling is closing the connection.",
        request('DELETE', 'https://sandbox.example.com/v1/jobs/{id}'),
      ),
    },
  ),
  mcp: section('In place of a command: a tool of an MCP server that runs code.', {
    command: command(
      'The command that starts the server, for stdio. It gets your environment, so start it with env -i if your client passes on less.',
      'npx my-mcp-server',
    ),
    env: texts('Variables for that command.', { API_KEY: '{env.API_KEY}' }),
    url: text(
      'Its address, for Streamable HTTP. There is no OAuth login, so send a token in a header.',
      'https://sandbox.example.com/mcp',
    ),
    headers,
    tool: text('The one tool that is called. sandproof init proposes it.', 'run-code'),
    arguments: described(
      Type.Unsafe<Record<string, Json>>({ type: 'object' }),
      "The tool's arguments, with {code} or {workload.line} in one of them.",
      { code: '{code}' },
    ),
    reply: reply('text'),
  }),
  jupyter: either(
    section('In place of a command: a Jupyter server or a kernel gateway.', {
      url: jupyterUrl,
      token: text('Its token.', '{env.JUPYTER_TOKEN}'),
      kernel: text("The kernel's name. Default: the server's own.", 'python3'),
    }),
    described(
      jupyterUrl,
      'In place of a command: a Jupyter server or a kernel gateway, as its address or with the keys below.',
    ),
  ),
  module: text(
    "In place of a command: a JavaScript module that runs one job, relative to the contract's folder.",
    './sandbox.mjs',
  ),
  options: described(
    Type.Unsafe<Record<string, Json>>({ type: 'object' }),
    'Settings for the module, with placeholders in their strings.',
    { template: 'python', apiKey: '{env.SANDBOX_TOKEN}' },
  ),
};
