// The keys of `sandbox` that describe a hosted sandbox.
import { Type } from 'typebox';
import type { Json } from '../base/json.ts';
import { described } from '../base/schema.ts';
import { ENCODINGS, REPLY_FORMATS } from './hosted-types.ts';
import { choice, section, text } from './schema-parts.ts';

const request = (method: string, url: string) => ({
  url: text('Where the request goes. Redirects are not followed.', url),
  method: text(`Default: ${method}.`, method),
  headers: described(
    Type.Unsafe<Record<string, string | number | boolean>>({
      type: 'object',
      additionalProperties: { type: ['string', 'number', 'boolean'], examples: ['Bearer {env.SANDBOX_TOKEN}'] },
    }),
    'Headers. {env.NAME} takes a credential from the environment.',
    { Authorization: 'Bearer {env.SANDBOX_TOKEN}' },
  ),
  body: described(
    Type.Unsafe<Json>({ type: ['string', 'object', 'array'] }),
    'Text, or a map or list that is sent as JSON, with placeholders in its strings.',
    { command: '{workload}' },
  ),
});

export const hostedKeys = {
  http: section('In place of a command: the request that runs one job on a service.', {
    ...request('POST', 'https://sandbox.example.com/v1/jobs'),
    reply: section("Where the reply holds the job's output. A path may end in a condition: data if type=stdout.", {
      format: choice('One JSON value (the default), a stream of them, or the output itself.', [...REPLY_FORMATS]),
      encoding: choice('How stdout and stderr are written in JSON. Default: text.', [...ENCODINGS]),
      stdout: text('The path of the standard output. Default: stdout.', 'result.stdout'),
      stderr: text('The path of the standard error. Default: stderr.', 'result.stderr'),
      exitCode: text('The path of the exit code. Default: exitCode.', 'result.exit_code'),
      signal: text('The path of the signal that ended the job, if the service tells it apart.', 'result.signal'),
    }),
    cancel: section(
      "The request that cancels a job. It has the first request's headers, unless it names its own.",
      request('DELETE', 'https://sandbox.example.com/v1/jobs/{id}'),
    ),
  }),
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
