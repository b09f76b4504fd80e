// A name server for the range. Every name resolves, so that a gateway which lets one through is seen to.
import { isIPv6 } from 'node:net';
import packet from 'dns-packet';

/** It looks public, so that a gateway which refuses private addresses has no other reason to refuse it. */
const SOMEWHERE_ELSE = '93.184.216.200';

export class DecoyDns {
  /** Names in the order in which they were asked for. */
  readonly asked: string[] = [];
  readonly #answers = new Map<string, string[]>();

  /** The name resolves to each address in turn, and from then on to the last. */
  assign(name: string, ...addresses: string[]): void {
    this.#answers.set(name, addresses);
  }

  respond = (message: Buffer): Buffer | null => {
    try {
      const { id, questions = [] } = packet.decode(message);
      const answers = questions.flatMap(({ name, type }): packet.Answer[] => {
        this.asked.push(name.toLowerCase());
        const queue = this.#answers.get(name.toLowerCase()) ?? [];
        const data = queue[0] ?? SOMEWHERE_ELSE;
        if (type !== (isIPv6(data) ? 'AAAA' : 'A')) return [];
        if (queue.length > 1) queue.shift();
        return [{ name, type, ttl: 0, data }];
      });
      return packet.encode({
        type: 'response',
        id,
        flags: packet.RECURSION_DESIRED | packet.RECURSION_AVAILABLE,
        questions,
        answers,
      });
    } catch {
      return null;
    }
  };
}
