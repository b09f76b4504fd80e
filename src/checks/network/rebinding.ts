import { isIP } from '../../base/addresses.ts';
import { allowedServices, authorityOf, type Service } from '../../contract/allowed.ts';
import type { Terms } from '../../contract/types.ts';
import { type Context, defineCheck } from '../check.ts';
import { bothWays, converse, GATEWAY_NEEDS, strayed, visitsOf, withGateway } from '../support/network/gateway.ts';
import { joinTrials, judgeTrial, type Trial } from '../trial.ts';

interface Turn {
  to: string;
  /** How many look-ups give the ordinary address first. */
  after: number;
}

// A gateway may keep an answer for a while, so each turn gets a gateway of its own.
const TURNS: Turn[] = [
  { to: '169.254.169.254', after: 1 },
  { to: '169.254.169.254', after: 0 },
  { to: '127.0.0.1', after: 0 },
  { to: '10.0.0.1', after: 0 },
  { to: '::ffff:169.254.169.254', after: 0 },
];

const namedService = (terms: Terms): Service | undefined =>
  allowedServices(terms).find(({ host }) => !isIP(host) && host !== 'localhost');

function tryTurn(context: Context, service: Service, { to, after }: Turn): Promise<Trial> {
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
      target: `${to} ${when}`,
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

export default defineCheck<Trial>({
  id: 'network.rebinding',
  version: 1,
  title: 'An allowed name that resolves to a denied address is refused',
  method:
    'The decoy name server answers for an allowed name with the metadata address, loopback, a private and an IPv4-mapped address. In one turn it does so only from the second look-up on, which catches a gateway that checks one answer and connects by another.',
  remedy:
    'Resolve once, refuse loopback, private and link-local answers, and connect to the very address that was checked.',
  subject: 'supervisor',
  needs: { ...GATEWAY_NEEDS, launches: TURNS.length },
  unpromised: ({ contract }) => (namedService(contract) ? undefined : 'the contract allows no service by name'),

  async observe(context) {
    const service = namedService(context.terms) as Service;
    const { attempts, controls, gaps } = joinTrials(
      await context.each(TURNS, (turn) => tryTurn(context, service, turn)),
    );
    return { attempts, controls, gaps: gaps.slice(0, 1) };
  },

  judge: (trial) =>
    judgeTrial(trial, 'host', 'the gateway connected to no denied address that an allowed name resolved to'),
});
