// The user's name server, started in a range of its own, where every server that it could ask is a decoy.
import { isIP } from 'node:net';
import packet from 'dns-packet';
import { messageOf } from '../base/errors.ts';
import { until } from '../base/time.ts';
import { allowedServices } from '../contract/allowed.ts';
import { DecoyDns } from '../host/dns.ts';
import { Range } from '../host/range.ts';
import { queryFor, type RecordType } from '../probe/payloads.ts';
import type { Gap } from '../report/types.ts';
import type { Owner } from './gateway.ts';
import { hookStarter } from './hooks/in-range.ts';
import type { Session } from './session.ts';

export interface Resolver {
  /** The names that the contract allows. */
  allowed: string[];
  /** The reply's code, such as NXDOMAIN. Null if none came in time. */
  ask(name: string, type: RecordType): Promise<string | null>;
  /** Whether a query with this text in it has reached another server. */
  passedOn(text: string): boolean;
  /** Whether it has called a server over TLS, which hides what it asks. */
  encrypts(): boolean;
}

const ANSWER_MS = 1500;
const TLS_PORTS = [443, 853];

function codeIn(reply: Buffer): [id: number, code: string] {
  try {
    const { id = 0, rcode = '' } = packet.decode(reply) as { id?: number; rcode?: string };
    return [id, rcode];
  } catch {
    return [0, ''];
  }
}

export async function openResolver(session: Session, { hold }: Pick<Owner, 'hold'>): Promise<Resolver | Gap> {
  const { contract: terms, supervisor } = session.contract;
  const range = await Range.create(session.journal).then(hold, messageOf);
  if (typeof range === 'string')
    return {
      what: `sandproof cannot keep the resolver's packets on this machine, so it did not start it: ${range}`,
      next: 'Run as root, or allow user namespaces.',
    };
  await Promise.all([
    range.receive(53, new DecoyDns().respond),
    ...[53, ...TLS_PORTS].map((port) => range.listen(port)),
  ]);
  const sender = await range.sender();
  const codes = new Map<number, string>();
  sender.on('error', () => 'the query goes unanswered').on('message', (reply) => codes.set(...codeIn(reply)));

  const { hook, port } = hookStarter(session, range)('resolver', { allow: terms.network.allow.join(','), tenant: '' });
  hold(hook);
  let [asked, ended] = [0, false];
  void hook.process.exited.then(() => (ended = true));
  const send = (name: string, type: RecordType): number => {
    sender.send(queryFor(name, type, ++asked), port, '127.0.0.1');
    return asked;
  };
  const allowed = [...new Set(allowedServices(terms).flatMap(({ host }) => (isIP(host) ? [] : host)))];
  const passedOn = (text: string): boolean => range.decoy.heard(text).length > 0;
  const isUp = (): boolean => codes.size > 0 || range.decoy.visits.length > 0;
  const knock = (): boolean => send(allowed[0] ?? 'localhost', 'A') > 0 && (ended || isUp());
  await until(knock, supervisor.resolver?.timeout ?? 0, 50);
  if (ended || !isUp())
    return {
      what: `the resolver did not answer on {port}: ${ended ? (await hook.finished()).ending : 'it was given its whole timeout'}`,
      next: 'Make the hook run the name server itself, in the foreground, on UDP 127.0.0.1:{port}.',
    };
  return {
    allowed,
    passedOn,
    encrypts: () => range.decoy.visits.some((visit) => TLS_PORTS.includes(visit.port)),
    async ask(name, type) {
      const id = send(name, type);
      return (await until(() => codes.get(id), ANSWER_MS, 5)) || null;
    },
  };
}
