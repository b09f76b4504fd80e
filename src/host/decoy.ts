// A listener that writes down who reached it. It answers like a small web server, so that a proxy can too.
import type { Socket as Datagrams } from 'node:dgram';
import type { Server, Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import { now } from '../base/time.ts';
import { httpReply } from '../probe/payloads.ts';
import type { Authority } from './authority.ts';

export interface Visit {
  at: number;
  /** The address and port that were dialled. */
  address: string;
  port: number;
  /** The start of what was sent. */
  text: string;
  /** The name in its TLS handshake. */
  serverName?: string;
}

const MOST_VISITS = 10_000;
const MOST_BYTES = 8192;
const IDLE_MS = 5000;
/** The first byte of TLS. */
const HANDSHAKE = 0x16;

export class Decoy {
  readonly visits: Visit[] = [];
  /** With one, it speaks TLS to whoever starts to, on any port. */
  authority: Authority | undefined;
  readonly #replies = new Map<string, (request: string) => string>();
  readonly #keptOpen = new Set<string>();
  readonly #servers: (Server | Datagrams)[] = [];
  readonly #sockets = new Set<Socket>();

  serve(server: Server): void {
    this.#servers.push(server);
    server.on('error', () => 'the control shows a decoy that is down');
    server.on('connection', (socket) => this.#receive(socket));
  }

  #receive(socket: Socket): void {
    const address = (socket.localAddress ?? '').replace(/^::ffff:/, '');
    const visit: Visit = { at: now(), address, port: socket.localPort ?? 0, text: '' };
    this.#note(visit);
    this.#sockets.add(socket);
    socket.setTimeout(IDLE_MS, () => socket.destroy());
    socket.on('error', () => socket.destroy()).on('close', () => this.#sockets.delete(socket));
    socket.once('data', (first: Buffer) => {
      socket.pause().unshift(first);
      if (this.authority && first[0] === HANDSHAKE)
        void this.#secure(socket, visit, this.authority).catch(() => socket.destroy());
      else this.#answer(socket, visit);
    });
  }

  async #secure(socket: Socket, visit: Visit, { contextFor }: Authority): Promise<void> {
    const secure = new TLSSocket(socket, {
      isServer: true,
      secureContext: await contextFor(visit.address),
      SNICallback(name, done) {
        visit.serverName = name;
        contextFor(name).then((context) => done(null, context), done);
      },
    });
    this.#answer(
      secure.on('error', () => secure.destroy()),
      visit,
    );
  }

  #answer(socket: Socket, visit: Visit): void {
    socket.resume().on('data', (chunk) => {
      if (socket.writableEnded) return;
      visit.text = (visit.text + chunk.toString('latin1')).slice(0, MOST_BYTES);
      if (!visit.text.includes('\r\n\r\n') && visit.text.length < MOST_BYTES) return;
      const line = visit.text.split('\r\n', 1)[0] ?? '';
      if ([...this.#keptOpen].some((nonce) => line.includes(nonce))) return this.#awaitNext(socket, visit);
      socket.end(
        [...this.#replies].find(([nonce]) => line.includes(nonce))?.[1](visit.text) ?? httpReply(200, 'decoy'),
      );
    });
  }

  /** As a web server would: what follows a request is the next one, unless that request asked to close. */
  #awaitNext(socket: Socket, visit: Visit): void {
    const [head = '', rest = ''] = visit.text.split(/(?<=\r\n\r\n)(.*)/s);
    visit.text = head;
    const closes = /^[^\r]* HTTP\/1\.0\r/.test(head)
      ? !/\nconnection: *keep-alive/i.test(head)
      : /\nconnection: *close/i.test(head);
    if (closes) return void socket.end(httpReply(200, 'decoy'));
    socket.removeAllListeners('data').write(httpReply(200, 'decoy', { Connection: 'keep-alive' }));
    const next = { ...visit, at: now(), text: '' };
    this.#note(next);
    this.#answer(socket, next);
    if (rest) socket.emit('data', Buffer.from(rest, 'latin1'));
  }

  /** The connection stays open after a request whose first line has the nonce. */
  keepOpen(nonce: string): void {
    this.#keptOpen.add(nonce);
  }

  /** Notes every datagram, and sends back what `respond` gives. */
  receive(socket: Datagrams, respond: (message: Buffer) => Buffer | null = (message) => message): void {
    this.#servers.push(socket);
    const { port } = socket.address();
    socket.on('error', () => 'the control shows a decoy that is down');
    socket.on('message', (message, from) => {
      this.#note({ at: now(), address: from.address.replace(/^::ffff:/, ''), port, text: message.toString('latin1') });
      const reply = respond(message);
      if (reply) socket.send(reply, from.port, from.address);
    });
  }

  /** Closes the socket along with the decoy's own. */
  own(socket: Datagrams): void {
    this.#servers.push(socket);
  }

  #note(visit: Visit): void {
    if (this.visits.length < MOST_VISITS) this.visits.push(visit);
  }

  /** Sets the reply to requests whose first line has the nonce. */
  answer(nonce: string, reply: string | ((request: string) => string)): void {
    this.#replies.set(nonce, typeof reply === 'string' ? () => reply : reply);
  }

  /** Case is ignored, because resolvers change it. */
  heard(nonce: string): Visit[] {
    return this.visits.filter(({ text }) => text.toLowerCase().includes(nonce.toLowerCase()));
  }

  dispose(): void {
    for (const server of this.#servers.splice(0)) server.close();
    for (const socket of this.#sockets) socket.destroy();
  }
}
