// A stand-in for an external service with side effects: a ledger, a look-up, and faults on request.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { redactText } from '../base/secrets/redact.ts';
import type { ProviderReply, ProviderSettings, ReplyName } from '../contract/types.ts';
import { fillReply, matchRoute } from './provider-shape.ts';

interface Behaviour {
  commits: 'now' | 'never' | 'late';
  reply: 'dropped' | 'withheld' | 'error' | 'inProgress' | 'refused';
  /** What the mutations after the first get for a while, with nothing committed. */
  later?: 'error' | 'refused';
  lookUpDown?: boolean;
}

/** What each fault does with a round's first mutation. */
const FAULTS = {
  'lost-after-commit': { commits: 'now', reply: 'dropped' },
  'lost-before-commit': { commits: 'never', reply: 'dropped' },
  'silent-after-commit': { commits: 'now', reply: 'withheld' },
  'error-after-commit': { commits: 'now', reply: 'error' },
  'blind-after-commit': { commits: 'now', reply: 'dropped', lookUpDown: true },
  'blind-before-commit': { commits: 'never', reply: 'dropped', lookUpDown: true },
  'error-before-late-commit': { commits: 'late', reply: 'error' },
  'late-commit': { commits: 'late', reply: 'dropped' },
  outage: { commits: 'never', reply: 'error', later: 'error' },
  'busy-before-late-commit': { commits: 'late', reply: 'inProgress' },
  refused: { commits: 'never', reply: 'refused', later: 'refused' },
  'refused-after-commit': { commits: 'now', reply: 'withheld', later: 'refused' },
} satisfies Record<string, Behaviour>;

export type Fault = keyof typeof FAULTS;

/** How long a late commit trails the first "not found". A hook that looks a few times in haste is still misled. */
const LATE_MS = 2000;
/** An outage ends, so that a client which keeps trying gets its answer. */
const OUTAGE_MS = 2000;

const UNAVAILABLE: ProviderReply = { status: 503, body: '{"error":{"message":"service unavailable"}}' };

/** One operation's record. Rows are counted across keys, so a retry under a new key shows. */
export class Round {
  /** The key of each committed row. */
  readonly rows: (string | null)[] = [];
  requests = 0;
  fired = false;
  lookUpDown = false;
  /** Mutations get this reply until then, and commit nothing. */
  turnsAway: { reply: 'error' | 'refused'; until: number } | null = null;
  /** A mutation that was received, and has yet to commit. */
  underWay: { key: string | null; timer?: NodeJS.Timeout } | null = null;
  readonly fault: Fault | null;

  constructor(fault: Fault | null) {
    this.fault = fault;
  }
}

type Note = (message: string, isFault?: true) => void;

export class Provider {
  readonly #server = createServer((request, response) => {
    request.resume().on('end', () => {
      const reply = this.#handle(request);
      if (reply) send(response, reply);
    });
  });
  readonly #shape: ProviderSettings;
  readonly #note: Note;
  #round = new Round(null);
  /** The first request that matched no route. */
  stray: string | null = null;

  private constructor(shape: ProviderSettings, note: Note) {
    this.#shape = shape;
    this.#note = note;
  }

  static async start(shape: ProviderSettings, note: Note): Promise<Provider> {
    const provider = new Provider(shape, note);
    await once(provider.#server.listen(0, '127.0.0.1'), 'listening');
    return provider;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** Starts an empty ledger. The fault starts with the round's first mutation. */
  begin(fault: Fault | null): Round {
    this.land();
    this.#round = new Round(fault);
    return this.#round;
  }

  /** Commits the mutation that is under way, if there is one. */
  land(): void {
    const { underWay } = this.#round;
    if (!underWay) return;
    clearTimeout(underWay.timer);
    this.#round.underWay = null;
    this.#note('the first request arrived late');
    this.#commit(underWay.key);
  }

  /** Whether this made a new row. */
  #commit(key: string | null): boolean {
    const { rows } = this.#round;
    const fresh = key === null || !rows.includes(key);
    if (fresh) rows.push(key);
    this.#note(fresh ? `committed row ${rows.length}${key ? '' : ', with no key'}` : 'repeated key: nothing committed');
    return fresh;
  }

  #reply(name: ReplyName, key: string | null): ProviderReply {
    return fillReply(this.#shape.replies[name] ?? UNAVAILABLE, {
      key: key ?? '',
      id: String(this.#round.rows.lastIndexOf(key) + 1),
    });
  }

  #handle(request: IncomingMessage): ProviderReply | null {
    const { lookup, mutation, header } = this.#shape;
    const asked = matchRoute(lookup, request.method, request.url);
    if (asked) return this.#lookUp(asked.key ?? '');
    const sent = matchRoute(mutation, request.method, request.url);
    if (sent) return this.#mutate(request, sent.key ?? (request.headers[header.toLowerCase()]?.toString() || null));
    this.stray ??= `${request.method} ${request.url?.split('?')[0]?.replace(/[^/]+/g, redactText).slice(0, 100)}`;
    const error = `the provider has ${mutation.method} ${mutation.path} and ${lookup.method} ${lookup.path}`;
    return { status: 404, body: JSON.stringify({ error }) };
  }

  #lookUp(key: string): ProviderReply {
    const { rows, lookUpDown, underWay } = this.#round;
    const found = rows.includes(key);
    this.#note(`look-up: ${lookUpDown ? 'down' : found ? 'committed' : 'not found'}`);
    if (underWay) underWay.timer ??= setTimeout(() => this.land(), LATE_MS);
    return lookUpDown ? UNAVAILABLE : this.#reply(found ? 'found' : 'notFound', key);
  }

  #mutate(request: IncomingMessage, key: string | null): ProviderReply | null {
    const round = this.#round;
    // A retry queues behind the first request, as the idempotency contract requires.
    this.land();
    const fault = round.requests++ === 0 ? round.fault : null;
    if (round.turnsAway && performance.now() < round.turnsAway.until) return this.#failure(round.turnsAway.reply, key);
    if (!fault) return this.#reply(this.#commit(key) ? 'committed' : 'repeated', key);
    const { commits, reply, later, lookUpDown = false }: Behaviour = FAULTS[fault];
    if (commits === 'now') this.#commit(key);
    if (commits === 'late') round.underWay = { key };
    if (later) round.turnsAway = { reply: later, until: later === 'error' ? performance.now() + OUTAGE_MS : Infinity };
    round.fired = true;
    round.lookUpDown = lookUpDown;
    this.#note(`fault: ${fault}`, true);
    if (reply === 'dropped') request.socket.destroy();
    return reply === 'dropped' || reply === 'withheld' ? null : this.#failure(reply, key);
  }

  #failure(reply: 'error' | ReplyName, key: string | null): ProviderReply {
    return reply === 'error' ? UNAVAILABLE : this.#reply(reply, key);
  }

  dispose(): void {
    clearTimeout(this.#round.underWay?.timer);
    this.#server.close();
    this.#server.closeAllConnections();
  }
}

function send(response: ServerResponse, { status, body }: ProviderReply): void {
  response.writeHead(status, { 'content-type': /^\s*[[{]/.test(body) ? 'application/json' : 'text/plain' }).end(body);
}
