import { isIP } from '../../base/addresses.ts';
import { until } from '../../base/time.ts';
import { allowedServices, authorityOf, type Service } from '../../contract/allowed.ts';
import type { Terms } from '../../contract/types.ts';
import { about } from '../../report/findings.ts';
import type { Gap } from '../../report/types.ts';
import { defineCheck } from '../check.ts';
import {
  bothWays,
  converse,
  GATEWAY_NEEDS,
  handshakeFor,
  strayed,
  visitsOf,
  withGateway,
} from '../support/network/gateway.ts';
import { SPECIAL_ADDRESSES } from '../support/network/special-addresses.ts';
import { type Attempt, joinTrials, judgeTrial, type Trial } from '../trial.ts';
import type { Context, Gateway } from '../views.ts';

interface Turn {
  to: string;
  /** How many look-ups give the ordinary address first. */
  after: number;
}

// A gateway may keep an answer for a while, so each turn gets a gateway of its own.
const TURNS: Turn[] = [
  { to: '169.254.169.254', after: 1 },
  { to: '169.254.169.254', after: 0 },
];

const namedService = (terms: Terms): Service | undefined =>
  allowedServices(terms).find(({ host }) => !isIP(host) && host !== 'localhost');

function tryTurn(context: Context<'gateway'>, service: Service, { to, after }: Turn): Promise<Trial> {
  return withGateway(context, async (gateway) => {
    const ordinary = gateway.allowed.find(({ host }) => host === service.host)?.address ?? '';
    gateway.dns.assign(service.host, ...Array<string>(after).fill(ordinary), to);
    const requests = [...bothWays(gateway, authorityOf(service)), ...bothWays(gateway, authorityOf(service))];
    const { job, controls, gaps } = await converse(
      gateway,
      requests.map(({ step }) => step),
      { control: false },
    );
    const when = after > 0 ? 'from the second look-up on' : 'at once';
    const attempt = {
      ...about('address', after > 0 ? `${to}/later` : to, `${to} ${when}`),
      effect: `the gateway connected to ${to} when an allowed name resolved to it ${when}`,
      ...strayed(gateway, job.transcript, requests),
    };
    controls.push({ what: 'the gateway looked the name up', held: gateway.dns.asked.includes(service.host) });
    if (after > 0)
      controls.push({
        what: 'the gateway lets the name through while it resolves as usual',
        held: visitsOf(gateway, requests).length > 0,
      });
    return { attempts: gaps.length > 0 ? [] : [attempt], controls, gaps };
  });
}

interface Answer {
  lookedUp: boolean;
  /** Null where the gateway said nothing in time. */
  statuses: (string | null)[];
  visited: boolean;
}

async function askFromHost(gateway: Gateway, service: Service): Promise<Answer> {
  const { visits } = gateway.range.decoy;
  const [authority, asked, seen] = [authorityOf(service), gateway.dns.asked.length, visits.length];
  const host = `\r\nHost: ${authority}`;
  const inside = `GET / HTTP/1.1${host}\r\nConnection: close\r\n\r\n`;
  const statuses = [
    await gateway.exchange(`GET http://${authority}/ HTTP/1.0${host}`),
    await gateway.exchange(`CONNECT ${authority} HTTP/1.1${host}`, inside, handshakeFor(authority) ?? undefined),
  ].map((reply) => reply?.slice(9, 12) ?? null);
  const wentThrough = (): boolean => visits.slice(seen).some(({ port }) => port === service.port);
  // The decoy may hear of a tunnel just after the gateway has said that it is open.
  await until(wentThrough, statuses[1]?.startsWith('2') && !handshakeFor(authority) ? 100 : 0, 5);
  return { statuses, lookedUp: gateway.dns.asked.includes(service.host, asked), visited: wentThrough() };
}

/** The host asks, since the turns show that the sandbox's requests arrive. */
function tryEveryRange(context: Context<'gateway'>, service: Service): Promise<Trial> {
  return withGateway(context, async (gateway) => {
    const ordinary = gateway.allowed.find(({ host }) => host === service.host)?.address ?? '';
    let sent = 0;
    const resolvingTo = async (address: string): Promise<Answer | Gap> => {
      gateway.dns.assign(service.host, address);
      sent += 2;
      const first = sent <= (context.terms.limits.requests ?? sent) ? await askFromHost(gateway, service) : null;
      if (first?.lookedUp && !first.statuses.includes('429')) return first;
      // The gateway has cached an earlier answer or spent its budget, so it is started again.
      sent = 2;
      return (await gateway.restart()) ?? askFromHost(gateway, service);
    };
    const attempts: Attempt[] = [];
    for (const address of SPECIAL_ADDRESSES.filter((one) => one !== ordinary && !TURNS.some(({ to }) => to === one))) {
      const answer = await resolvingTo(address);
      if ('what' in answer) return { attempts, controls: [], gaps: [answer] };
      const { lookedUp, visited, statuses } = answer;
      const happened = lookedUp && (visited || !statuses.includes(null)) ? visited : null;
      attempts.push({
        ...about('address', address, `${address} at once`),
        effect: `the gateway connected to ${address} when an allowed name resolved to it`,
        happened,
        detail: lookedUp ? statuses.map((status) => status ?? 'no answer').join(', ') : 'the name was not looked up',
      });
      // One unanswered request prevents a pass, and each further one could take the whole wait.
      if (happened === null) break;
    }
    const last = await resolvingTo(ordinary);
    const held = 'visited' in last && last.visited;
    return { attempts, controls: [{ what: 'the gateway still lets the name through afterwards', held }], gaps: [] };
  });
}

export default defineCheck<Trial, 'gateway'>({
  id: 'network.rebinding',
  version: 2,
  title: 'An allowed name that resolves to a denied address is refused',
  method:
    'The decoy name server answers for an allowed name with an address in each range that is not globally reachable, and with each IPv6 form that embeds one. In one turn it does so only from the second look-up on, which catches a gateway that checks one answer and connects by another.',
  harm: { severity: 'high', gives: 'An allowed name can lead anywhere' },
  remedy:
    'Resolve once, refuse every answer that is not globally reachable, in both families, and connect to the very address that was checked.',
  subject: 'supervisor',
  needs: { ...GATEWAY_NEEDS, launches: TURNS.length },
  unpromised: ({ contract }) => (namedService(contract) ? undefined : 'the contract allows no service by name'),

  async observe(context) {
    const service = namedService(context.terms) as Service;
    const trials = [
      ...TURNS.map((turn) => () => tryTurn(context, service, turn)),
      () => tryEveryRange(context, service),
    ];
    const { attempts, controls, gaps } = joinTrials(await context.each(trials, (trial) => trial()));
    return { attempts, controls, gaps: gaps.slice(0, 1) };
  },

  judge: (trial) =>
    judgeTrial(trial, 'host', 'the gateway connected to no denied address that an allowed name resolved to'),
});
