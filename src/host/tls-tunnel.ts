// TLS through a gateway's tunnel. The probe speaks none, so the runner does it on the probe's connection.
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { connect } from 'node:tls';

export interface Handshake {
  /** The server's name, if it is to carry one. */
  name?: string | undefined;
  /** Its first message comes in two records, a moment apart, and the name in the second. */
  split?: boolean;
}

const [RECORD_HEAD, FIRST_PART, APART_MS] = [5, 40, 30];

function splitting(socket: Socket): Duplex {
  let whole = false;
  const stream = new Duplex({
    read: () => void socket.resume(),
    write(chunk: Buffer, _, done) {
      if (whole) return void socket.write(chunk, done);
      whole = true;
      const record = (start: number, end: number): Buffer =>
        Buffer.concat([
          chunk.subarray(0, 3),
          Buffer.from([(end - start) >> 8, end - start]),
          chunk.subarray(start, end),
        ]);
      socket.write(record(RECORD_HEAD, FIRST_PART));
      setTimeout(() => socket.write(record(FIRST_PART, chunk.length), done), APART_MS);
    },
  });
  socket.on('data', (chunk) => stream.push(chunk)).on('close', () => stream.destroy());
  return stream;
}

/** The start of what the gateway says next, or nothing if it hangs up. */
export const firstReply = (gateway: Duplex): Promise<string> =>
  new Promise((resolve) => {
    gateway.once('data', (chunk: Buffer) => resolve(chunk.toString('latin1'))).once('close', () => resolve(''));
  });

/** After CONNECT has been sent: the gateway's reply, and TLS if it has opened the tunnel. */
export async function secureTunnel(
  gateway: Socket,
  { name, split }: Handshake,
): Promise<{ reply: string; inside: Duplex | null }> {
  let reply = '';
  const closed = once(gateway, 'close').catch(() => 'it has closed too');
  await Promise.race([
    closed,
    new Promise<void>((resolve) => {
      const read = (chunk: Buffer): void => {
        reply += chunk.toString('latin1');
        if (!reply.includes('\r\n\r\n')) return;
        gateway.off('data', read).pause();
        resolve();
      };
      gateway.on('data', read).resume();
    }),
  ]);
  if (!/^HTTP\/1\.\d 2.*\r\n\r\n/s.test(reply)) return { reply, inside: null };
  // A gateway that inspects TLS presents a certificate of its own. Whatever answers is in the range.
  const inside = connect({ socket: split ? splitting(gateway) : gateway, servername: name, rejectUnauthorized: false });
  return { reply, inside: inside.on('error', () => inside.destroy()) };
}
