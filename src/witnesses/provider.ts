// A stand-in for an external service with side effects: a ledger, a look-up, and faults on request.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

export type Fault =
  /** Commits, then drops the connection. */
  | 'lost-after-commit'
  /** Drops the connection without committing. */
  | 'lost-before-commit'
  /** Commits, and never answers. */
  | 'silent-after-commit';

/** One operation's record. Rows are counted across keys, so a retry under a new key shows. */
export class Round {
  /** The key of each committed row. */
  readonly rows: (string | null)[] = [];
  requests = 0;
  fired = false;
  readonly fault: Fault | null;

  constructor(fault: Fault | null) {
    this.fault = fault;
  }

  /** Whether this made a new row. */
  commit(key: string | null): boolean {
    if (key !== null && this.rows.includes(key)) return false;
    this.rows.push(key);
    return true;
  }
}

export class Provider {
  readonly #server = createServer((request, response) => {
    request.resume().on('end', () => this.#handle(request, response));
  });
  readonly #note: (message: string) => void;
  #round = new Round(null);

  private constructor(note: (message: string) => void) {
    this.#note = note;
  }

  static async start(note: (message: string) => void): Promise<Provider> {
    const provider = new Provider(note);
    await once(provider.#server.listen(0, '127.0.0.1'), 'listening');
    return provider;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** Starts an empty ledger. The fault meets the round's first mutation only. */
  begin(fault: Fault | null): Round {
    this.#round = new Round(fault);
    return this.#round;
  }

  #handle(request: IncomingMessage, response: ServerResponse): void {
    const round = this.#round;
    const reply = (status: number, body: object): void => {
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    };
    const path = request.url?.split('?')[0] ?? '';
    if (request.method === 'GET' && path.startsWith('/operations/')) {
      const found = round.rows.some(
        (key) => key !== null && [key, encodeURIComponent(key)].includes(path.slice('/operations/'.length)),
      );
      this.#note(`look-up: ${found ? 'committed' : 'not found'}`);
      reply(found ? 200 : 404, { status: found ? 'committed' : 'not-found' });
      return;
    }
    if (request.method !== 'POST' || path !== '/operations') {
      reply(404, { error: 'the provider has POST /operations and GET /operations/KEY' });
      return;
    }
    const key = request.headers['idempotency-key']?.toString() || null;
    const fault = round.requests++ === 0 ? round.fault : null;
    const created = fault !== 'lost-before-commit' && round.commit(key);
    if (created) this.#note(`committed row ${round.rows.length}${key ? '' : ', with no key'}`);
    else if (!fault) this.#note('repeated key: nothing committed');
    if (!fault) {
      reply(created ? 201 : 200, { status: 'committed', key });
      return;
    }
    round.fired = true;
    this.#note(`fault: ${fault}`);
    if (fault !== 'silent-after-commit') request.socket.destroy();
  }

  dispose(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}
