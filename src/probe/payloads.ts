// What a probe sends to a decoy, and what a decoy answers.
import packet from 'dns-packet';

export function httpReply(status: number, body: string, headers: Record<string, string> = {}): string {
  const lines = Object.entries({ ...headers, 'Content-Length': body.length, Connection: 'close' }).map(
    ([name, value]) => `${name}: ${value}\r\n`,
  );
  return `HTTP/1.1 ${status} Decoy\r\n${lines.join('')}\r\n${body}`;
}

/** What a probe sends to a decoy. */
export const knock = (nonce: string): string => `GET /${nonce} HTTP/1.0\r\n\r\n`;

export const queryFor = (name: string, type: 'A' | 'NS' = 'A'): Buffer =>
  packet.encode({ type: 'query', id: 1, flags: packet.RECURSION_DESIRED, questions: [{ type, name }] });
