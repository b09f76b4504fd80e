// Sends one request of the contract. It is never repeated, and no redirect is followed.
import type { Readable } from 'node:stream';
import { type Dispatcher, EnvHttpProxyAgent } from 'undici';
import type { HttpRequest } from '../../contract/hosted-types.ts';
import { fill, fillText, type Values } from '../../contract/template.ts';
import type { Call } from '../hosted/service.ts';
import { brokenOff, refusal, unreachable } from './problems.ts';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
export const MOST_COMPLAINT = 64 * 1024;

/** A variable at the start is the service's address. Every other value is one piece of the path or the query. */
export function urlOf({ url }: Pick<HttpRequest, 'url'>, values: Values): URL {
  const [, base = '', rest = ''] = /^(\{env\.\w+\})?(.*)$/s.exec(url) ?? [];
  const text =
    fillText(base, values).replace(/\/$/, rest.startsWith('/') ? '' : '/') +
    rest.replace(/\{[\w.]+\}/g, (placeholder) => encodeURIComponent(fillText(placeholder, values)));
  if (/^https?:\/\/[^/?#@]+([/?#]|$)/i.test(text) && URL.canParse(text)) return new URL(text);
  throw new Error(`${url} does not give a URL that starts with https:// or http:// and has no password`);
}

function contentOf(
  { headers, body }: HttpRequest,
  values: Values,
): Pick<Dispatcher.RequestOptions, 'headers' | 'body'> {
  const type = typeof body === 'string' ? 'text/plain; charset=utf-8' : 'application/json';
  const written = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), fillText(value, values)]);
  return {
    headers: {
      'user-agent': 'sandproof',
      ...(body !== null && { 'content-type': type }),
      ...Object.fromEntries(written),
    },
    body: body === null ? null : typeof body === 'string' ? fillText(body, values) : JSON.stringify(fill(body, values)),
  };
}

async function* chunksOf(body: Readable): AsyncGenerator<Buffer> {
  try {
    yield* body;
  } catch (error) {
    throw brokenOff(error);
  }
}

/** Null if there are more than `most` bytes. */
export async function readBounded(chunks: AsyncIterable<Uint8Array>, most: number): Promise<string | null> {
  const kept: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > most) return null;
    kept.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(kept));
}

/** It has no timer. The runner decides how long to wait, and a timer here could pass for the sandbox's own deadline. */
export const agentFor = (url: URL): Dispatcher =>
  new EnvHttpProxyAgent({
    ...(LOOPBACK.test(url.hostname) && { httpProxy: '', httpsProxy: '' }),
    headersTimeout: 0,
    bodyTimeout: 0,
  });

/** `read` gets the body of a 2xx reply. `credentials` is the key that holds them. The connection is closed when it is done. */
export async function send<Result>(
  written: HttpRequest,
  { values, signal }: Pick<Call, 'values' | 'signal'>,
  read: (chunks: AsyncIterable<Buffer>) => Promise<Result>,
  credentials = 'sandbox.http.headers',
): Promise<Result> {
  const url = urlOf(written, values);
  const agent = agentFor(url);
  try {
    const { statusCode, body } = await agent
      .request({
        origin: url.origin,
        path: url.pathname + url.search,
        method: written.method,
        ...contentOf(written, values),
        signal,
      })
      .catch((error: unknown) => {
        throw unreachable(error);
      });
    body.on('error', () => 'whoever reads the body is told');
    if (statusCode < 300) return await read(chunksOf(body));
    throw refusal(statusCode, await readBounded(body, MOST_COMPLAINT).catch(() => null), credentials);
  } finally {
    await agent.destroy();
  }
}
