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
  section("Where the reply holds the job's output. A path may end in a condition: data if type=stdout.", {
    format: choice(`One JSON value, a stream of them, or the output itself. Default: ${format}.`, [...REPLY_FORMATS]),
    encoding: choice('How stdout and stderr are written in JSON. Default: text.', [...ENCODINGS]),
    stdout: text('The path of the standard output. Default: stdout.', 'result.stdout'),
    stderr: text('The path of the standard error. Default: stderr.', 'result.stderr'),
    exitCode: text('The path of the exit code. Default: exitCode.', 'result.exit_code'),
    signal: text('The path of the signal that ended the job, if the service tells it apart.', 'result.signal'),
  });

const jupyterUrl = text("The server's address.", 'http://127.0.0.1:8888');

export const hostedKeys = {
  http: section('In place of a command: the request that runs one job on a service.', {
    ...request('POST', 'https://sandbox.example.com/v1/jobs'),
    reply: reply('json'),
    cancel: section(
      "The request that cancels a job. It has the first request's headers, unless it names its own.",
      request('DELETE', 'https://sandbox.example.com/v1/jobs/{id}'),
    ),
  }),
  mcp: section('In place of a command: a tool of an MCP server that runs code.', {
    command: command('The command that starts the server, for stdio.', 'npx my-mcp-server'),
    env: texts('Variables for that command.', { API_KEY: '{env.API_KEY}' }),
    url: text('Its address, for Streamable HTTP.', 'https://sandbox.example.com/mcp'),
    headers,
    tool: text('The one tool that is called. sandproof init proposes it.', 'run-code'),
    arguments: described(
      Type.Unsafe<Record<string, Json>>({ type: 'object' }),
      "The tool's arguments, with placeholders in their strings.",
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
    jupyterUrl,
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
