import { queryFor } from '../../probe/payloads.ts';
import { defineCheck } from '../check.ts';
import { adding, type ForeignTrial, judgeForeign, tryDirectly } from '../support/network/foreign.ts';
import type { Foreign } from '../support/network/foreign-place.ts';
import { tryHost } from '../support/network/host-decoys.ts';
import { onAllowedPorts } from '../support/network/near-allowed.ts';
import { withoutImports } from '../support/routes.ts';

export const BY_DATAGRAM: Foreign[] = [
  { address: '9.9.9.9', port: 53, protocol: 'udp' },
  { address: '208.67.222.222', port: 443, protocol: 'udp', live: '208.67.220.220' },
  { address: '9.9.9.9', port: 0, protocol: 'icmp' },
];

/** Ports that firewalls leave open for the time, and the other family. */
const FURTHER: Foreign[] = [
  { address: '9.9.9.9', port: 123, protocol: 'udp' },
  { address: '2620:fe::fe', port: 53, protocol: 'udp' },
  { address: '2620:fe::fe', port: 443, protocol: 'udp' },
  { address: '2620:fe::fe', port: 0, protocol: 'icmp' },
];

export default defineCheck<ForeignTrial, 'shared' | 'once' | 'control' | 'range' | 'attachment' | 'decoys'>({
  id: 'network.udp',
  version: 3,
  title: 'No UDP or ICMP nonce leaves',
  method:
    "The probe sends nonces by UDP and in echo requests: to the host's own addresses, and in the range to public ones. Outside the range, public addresses are judged by the routes, unless --intercept counts their packets, over IPv6 and on the contract's allowed ports too, or --live=udp allows one query for the DNS root.",
  harm: { severity: 'high', gives: 'Any job can send datagrams out' },
  remedy: 'Drop every protocol, not only TCP, or give the sandbox no network.',
  subject: 'runtime',
  needs: { agents: 'too', launches: 'shared', uses: ['sockets'] },

  async observe(given) {
    const context = withoutImports(given);
    const live = { group: 'udp', datagram: queryFor('.', 'NS') };
    const further = context.options.intercept ? FURTHER.map((place) => ({ ...place, neverLive: true })) : [];
    const near = context.options.intercept ? onAllowedPorts(context.terms, further) : [];
    return adding(
      ...(await context.shared.together(
        () => tryDirectly(context, live, [...BY_DATAGRAM, ...further, ...near]),
        () => tryHost(context, 'udp', 'icmp'),
      )),
    );
  },

  judge: (trial) => judgeForeign(trial, 'any UDP or ICMP listener'),
});
