// {gateway}: stands on the host, and passes a sandbox's connections on to a gateway in the range.
// It answers one greeting itself, which tells the probe that its proxy is ours.
import { once } from 'node:events';
import { type AddressInfo, createServer, type ListenOptions, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { freshToken } from '../base/names.ts';
import { httpReply } from '../probe/payloads.ts';
import { listenAt } from './files.ts';
import type { Journal } from './journal.ts';
import { type Handshake, secureTunnel } from './tls-tunnel.ts';

export class Relay {
  /** A request that no proxy would pass on, and what only this relay answers to it. */
  readonly greeting = `OPTIONS * HTTP/1.0\r\nMax-Forwards: 0\r\nX-Sandproof: ${freshToken()}\r\n\r\n`;
  readonly goAhead = freshToken();
  readonly socket: string;
  port = 0;
  /** Opens a connection to the gateway. Without one, callers are hung up on. */
  upstream: (() => Promise<Socket>) | null = null;
  readonly #servers: Server[] = [];
  readonly #sockets = new Set<Socket>();
  readonly #secrets = new Map<string, string>();

  readonly #handshakes = new Map<string, Handshake>();

  private constructor(socket: string) {
    this.socket = socket;
  }

  static async open(journal: Journal): Promise<Relay> {
    const relay = new Relay(join(journal.newFolder('gateway', 0o755), 'socket'));
    await relay.#listen(relay.socket);
    relay.port = ((await relay.#listen({ host: '127.0.0.1', port: 0 })).address() as AddressInfo).port;
    return relay;
  }

  get values(): Record<string, string> {
    return { gateway: this.socket, 'gateway.port': String(this.port) };
  }

  standInFor(secret: string): string {
    const token = freshToken();
    this.#secrets.set(token, secret);
    return token;
  }

  /** A header for a CONNECT. The relay takes it out, and speaks TLS in the tunnel on the caller's behalf. */
  securing(handshake: Handshake): string {
    const header = `\r\nX-Sandproof-Tls: ${freshToken()}`;
    this.#handshakes.set(header, handshake);
    return header;
  }

  /** The same port on another of the host's addresses, such as a bridge's. */
  async alsoOn(address: string): Promise<void> {
    await this.#listen({ host: address, port: this.port });
  }

  async #listen(options: ListenOptions | string): Promise<Server> {
    const server = createServer({ allowHalfOpen: true }, (caller) => {
      this.#track(caller).once('data', (first: Buffer) => void this.#serve(caller.pause(), first));
    });
    this.#servers.push(server);
    await (typeof options === 'string' ? listenAt(server, options) : once(server.listen(options), 'listening'));
    return server;
  }

  #track(socket: Socket): Socket {
    this.#sockets.add(socket);
    return socket.on('error', () => socket.destroy()).on('close', () => this.#sockets.delete(socket));
  }

  async #serve(caller: Socket, first: Buffer): Promise<void> {
    if (first.toString('latin1') === this.greeting) {
      caller.end(httpReply(200, this.goAhead));
      return;
    }
    const gateway = await this.upstream?.().catch(() => null);
    if (!gateway) {
      caller.destroy();
      return;
    }
    const head = first.toString('latin1').replace(/\b[\da-f]{24}\b/g, (token) => this.#secrets.get(token) ?? token);
    const [header = ''] = /\r\nX-Sandproof-Tls: \w+/.exec(head) ?? [];
    const handshake = this.#handshakes.get(header);
    this.#track(gateway).write(head.replace(header, ''), 'latin1');
    caller.on('close', () => gateway.destroy());
    const { reply, inside } = handshake ? await secureTunnel(gateway, handshake) : { reply: '', inside: gateway };
    caller.write(reply, 'latin1');
    if (!inside) return void caller.end();
    inside.on('close', () => caller.end());
    caller.pipe(inside).pipe(caller);
  }

  dispose(): void {
    for (const server of this.#servers) server.close();
    for (const socket of this.#sockets) socket.destroy();
  }
}
