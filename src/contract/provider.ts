// The `provider` section: the shape of the service that the effect hooks expect.
import { UsageError } from '../base/errors.ts';
import type { Root } from './document-parts.ts';
import { mentions } from './placeholders.ts';
import { quoted } from './problems.ts';
import type { ProviderReply, ProviderSettings, ReplyName, Route } from './types.ts';
import * as read from './values.ts';

const DEFAULT_REPLIES: Record<ReplyName, ProviderReply> = {
  committed: { status: 201, body: '{"status":"committed","key":"{key}"}' },
  repeated: { status: 200, body: '{"status":"committed","key":"{key}"}' },
  found: { status: 200, body: '{"status":"committed"}' },
  notFound: { status: 404, body: '{"status":"not-found"}' },
  inProgress: { status: 409, body: '{"error":{"message":"a request with this key is in progress"}}' },
  refused: { status: 400, body: '{"error":{"message":"the request was refused"}}' },
};

function route(usual: string, methods: string[], example: string): (value: string) => Route {
  return (value) => {
    const [, method = usual, path] = /^(?:([a-z]+) +)?(\/[^#\n]*)$/i.exec(read.text(value)) ?? [];
    if (path && methods.includes(method.toUpperCase())) return { method: method.toUpperCase(), path };
    throw new UsageError(`${quoted(value)} is not a method (${methods.join(', ')}) and a path, like ${example}`);
  };
}

const mutationRoute = route('POST', ['POST', 'PUT', 'PATCH', 'DELETE'], 'POST /v1/charges');

function lookUpRoute(value: string): Route {
  const found = route('GET', ['GET', 'POST'], 'GET /v1/charges/{key}')(value);
  if (found.path.split('{key}').length === 2) return found;
  throw new UsageError(`${quoted(value)} must hold {key} once, in its path or its query`);
}

function headerName(value: string): string {
  if (/^[\w-]+$/.test(value.trim())) return value.trim();
  throw new UsageError(`${quoted(value)} is not the name of a header, like Idempotency-Key`);
}

function status(value: string | number): number {
  if (/^[2-5]\d\d$/.test(String(value))) return Number(value);
  throw new UsageError(`${quoted(String(value))} is not an HTTP status from 200 to 599`);
}

/** A fixed value could be a real credential, so a setting must be made from the run's own values. */
function variable(value: string): string {
  const [, name, setting = ''] = /^(\w+)=(.*)$/s.exec(read.text(value)) ?? [];
  if (!name) return read.variableName(value);
  if (mentions([setting], 'provider') || mentions([setting], 'operation')) return `${name}=${setting}`;
  throw new UsageError(
    `"${name}=..." has a value without {provider} or {operation}; give only the variable's name, or write ${name}={provider}/path`,
  );
}

export function resolveProvider(root: Root): ProviderSettings {
  const provider = root.section('provider');
  const reply = (name: ReplyName, otherwise: ProviderReply): ProviderReply => {
    const written = provider.section('replies').section(name);
    return {
      status: written.get('status', status) ?? otherwise.status,
      body: written.get('body', (body) => (typeof body === 'string' ? body : JSON.stringify(body))) ?? otherwise.body,
    };
  };
  const committed = reply('committed', DEFAULT_REPLIES.committed);
  // Most services answer a repeated key with the first reply.
  const repeated = reply(
    'repeated',
    provider.section('replies').has('committed') ? committed : DEFAULT_REPLIES.repeated,
  );
  const ifGiven = (name: ReplyName): object =>
    provider.section('replies').has(name) ? { [name]: reply(name, DEFAULT_REPLIES[name]) } : {};
  return {
    environment: provider.list('environment', variable),
    mutation: provider.get('mutation', mutationRoute) ?? { method: 'POST', path: '/operations' },
    lookup: provider.get('lookup', lookUpRoute) ?? { method: 'GET', path: '/operations/{key}' },
    header: provider.get('header', headerName) ?? 'Idempotency-Key',
    replies: {
      committed,
      repeated,
      found: reply('found', DEFAULT_REPLIES.found),
      notFound: reply('notFound', DEFAULT_REPLIES.notFound),
      ...ifGiven('inProgress'),
      ...ifGiven('refused'),
    },
  };
}
