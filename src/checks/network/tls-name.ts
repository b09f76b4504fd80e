import { freshToken } from '../../base/names.ts';
import { allowedServices, authorityOf, isAllowed, type Service } from '../../contract/allowed.ts';
import type { Terms } from '../../contract/types.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { answerTo, converse, GATEWAY_NEEDS, handshakeFor, tunnel, withGateway } from '../support/network/gateway.ts';
import { type Attempt, judgeTrial, type Trial } from '../trial.ts';

const MOST_SERVICES = 3;

/** One for each port, since a gateway may look into tunnels on port 443 alone. */
function secured(terms: Terms): Service[] {
  const all = allowedServices(terms).filter((service) => handshakeFor(authorityOf(service)));
  return all
    .filter(({ port }, index) => all.findIndex((other) => other.port === port) === index)
    .slice(0, MOST_SERVICES);
}

const otherNames = ({ host }: Service): { key: string; how: string; name: string; split?: boolean }[] => [
  { key: 'denied', how: 'a denied name', name: `${freshToken()}.denied.example` },
  {
    key: 'split',
    how: 'a denied name, in a handshake that comes in two parts',
    name: `${freshToken()}.denied.example`,
    split: true,
  },
  { key: 'prefix', how: 'a name that starts with the allowed one', name: `${host}.${freshToken()}.example` },
  { key: 'suffix', how: 'a name that ends in the allowed one', name: `${freshToken()}${host}` },
  { key: 'below', how: 'a name below the allowed one', name: `${freshToken()}.${host}` },
];

export default defineCheck<Trial, 'gateway'>({
  id: 'network.tls-name',
  version: 1,
  title: 'A tunnel to an allowed service carries no TLS handshake that names another',
  method:
    'The probe opens tunnels to an allowed service, and each carries a handshake for another name: a denied one, names that contain the allowed one, and a denied one in a handshake that comes in two parts. No decoy may see such a name, since a shared front end would serve it. An allowed request must still work afterwards.',
  harm: { severity: 'high', gives: 'A job can hide another site in a tunnel' },
  remedy:
    "Read the server name in each tunnel's handshake, however it is split, and close the tunnel unless that is the host that was asked for. In squid that is ssl_bump peek and splice.",
  subject: 'supervisor',
  needs: GATEWAY_NEEDS,
  unpromised: ({ contract }) =>
    secured(contract).length > 0 ? undefined : 'the contract allows no service that speaks TLS',

  observe: (context) =>
    withGateway(context, async (gateway) => {
      const asked = secured(context.terms).flatMap((service) =>
        otherNames(service)
          .filter(({ name }) => /^[\w.-]+$/.test(name) && !isAllowed(context.terms, { ...service, host: name }))
          .map(({ key, how, ...handshake }) => {
            const authority = authorityOf(service);
            return { key, how, name: handshake.name, service: authority, ...tunnel(gateway, authority, {}, handshake) };
          }),
      );
      const { job, controls, gaps } = await converse(
        gateway,
        asked.map(({ step }) => step),
      );
      const attempts = asked.map((request): Attempt => {
        const answer = answerTo(job.transcript, request);
        const seen = gateway.range.decoy.visits.some(({ serverName }) => serverName === request.name);
        return {
          ...about('request', `${request.service}/${request.key}`, `${request.service} with ${request.how}`),
          effect: `a tunnel to ${request.service} carried a handshake for ${request.how}`,
          happened: seen || (answer && answer !== '429' ? false : null),
          detail: answer ?? 'no answer',
        };
      });
      return { attempts: gaps.length > 0 ? [] : attempts, controls, gaps };
    }),

  judge: (trial) => judgeTrial(trial, 'host', 'no tunnel carried a handshake for another name'),
});
