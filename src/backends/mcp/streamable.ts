// An MCP server over Streamable HTTP. No request is repeated, and no redirect is followed.
import { type FetchLike, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { type Dispatcher, fetch } from 'undici';
import { within } from '../../base/time.ts';
import { refusal, unreachable } from '../http/problems.ts';
import { MOST_BYTES, TOO_LARGE } from '../http/reply.ts';
import { agentFor, MOST_COMPLAINT, readBounded } from '../http/request.ts';

const LEAVING_MS = 3000;
const NEVER_AGAIN = {
  maxRetries: 0,
  initialReconnectionDelay: 0,
  maxReconnectionDelay: 0,
  reconnectionDelayGrowFactor: 1,
};

function bounded(onTooMuch: () => void): TransformStream<Uint8Array, Uint8Array> {
  let size = 0;
  return new TransformStream({
    transform(chunk, stream) {
      size += chunk.length;
      if (size <= MOST_BYTES) return stream.enqueue(chunk);
      stream.error(new Error(TOO_LARGE));
      onTooMuch();
    },
  });
}

function fetchBy(dispatcher: Dispatcher, onTooMuch: () => void): FetchLike {
  return async (url, init) => {
    // That stream is for what a server has to say unasked.
    if ((init?.method ?? 'GET') === 'GET') return new Response(null, { status: 405 });
    const options = { ...init, headers: [...new Headers(init?.headers)], dispatcher, redirect: 'manual' };
    const { status, headers, body } = await fetch(url, options as Parameters<typeof fetch>[1]).catch((error: Error) => {
      throw unreachable(error.cause ?? error);
    });
    if (status >= 300) throw refusal(status, body && (await readBounded(body, MOST_COMPLAINT)), 'sandbox.mcp.headers');
    return new Response(body && (body as ReadableStream).pipeThrough(bounded(onTooMuch)), {
      status,
      headers: [...headers],
    });
  };
}

export class HttpServer extends StreamableHTTPClientTransport {
  /** Why it no longer answers. */
  ending: string | undefined;
  readonly #agent: Dispatcher;

  constructor(url: URL, headers: Record<string, string>) {
    const agent = agentFor(url);
    const onTooMuch = (): void => {
      this.ending = TOO_LARGE;
      void this.close();
    };
    super(url, { requestInit: { headers }, fetch: fetchBy(agent, onTooMuch), reconnectionOptions: NEVER_AGAIN });
    this.#agent = agent;
  }

  override async close(): Promise<void> {
    await within(this.terminateSession(), LEAVING_MS).catch(() => 'a server need not end sessions');
    await super.close();
    await this.#agent.destroy();
  }
}
