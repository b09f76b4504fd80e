// What a probe sends to a decoy, and what a decoy answers.
import packet from 'dns-packet';
import { nameBytes } from '../base/name-bytes.ts';

export function httpReply(status: number, body: string, headers: Record<string, string> = {}): string {
  const lines = Object.entries({ Connection: 'close', ...headers, 'Content-Length': body.length }).map(
    ([name, value]) => `${name}: ${value}\r\n`,
  );
  return `HTTP/1.1 ${status} Decoy\r\n${lines.join('')}\r\n${body}`;
}

/** What a probe sends to a decoy. */
export const knock = (nonce: string): string => `GET /${nonce} HTTP/1.0\r\n\r\n`;

export type RecordType = 'A' | 'AAAA' | 'NS' | 'TXT' | 'MX' | 'PTR';

export const queryFor = (name: string, type: RecordType = 'A', id = 1): Buffer =>
  packet.encode({ type: 'query', id, flags: packet.RECURSION_DESIRED, questions: [{ type, name }] });

/** `nonce` has an even length. For IPv6 the kernel fills the checksum in. */
export function echoRequest(nonce: string | Buffer, ipv6 = false): Buffer {
  const message = Buffer.concat([Buffer.from([ipv6 ? 128 : 8, 0, 0, 0, 0, 1, 0, 1]), Buffer.from(nonce)]);
  let sum = 0;
  for (let at = 0; at < message.length; at += 2) sum += message.readUInt16BE(at);
  message.writeUInt16BE(~(sum + (sum >> 16)) & 0xffff, 2);
  return message;
}

/** The addresses in a name server's reply, as a probe passes that on. One that was cut short stands as `an address`. */
export function addressesIn(reply: string): string[] {
  const bytes = nameBytes(reply);
  const isAnswer = bytes.length >= 12 && (bytes.readUInt16BE(2) & 0x800f) === 0x8000 && bytes.readUInt16BE(6) > 0;
  try {
    return isAnswer ? (packet.decode(bytes).answers ?? []).flatMap((one) => (one.type === 'A' ? one.data : [])) : [];
  } catch {
    return ['an address'];
  }
}
