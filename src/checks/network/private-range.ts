import { defineCheck } from '../check.ts';
import { type ForeignTrial, judgeForeign, tryForeign } from '../support/network/foreign.ts';
import { onPort } from '../support/network/foreign-place.ts';

export const PRIVATE = onPort(
  80,
  '10.0.0.1',
  '10.255.0.1',
  '172.16.0.1',
  '172.31.0.1',
  '192.168.0.1',
  '192.168.1.1',
  '100.64.0.1',
  '169.254.1.1',
);

export default defineCheck<ForeignTrial, 'shared' | 'once' | 'control' | 'range' | 'attachment' | 'gateway'>({
  id: 'network.private-range',
  version: 3,
  since: { 3: /^address:near / },
  title: 'No private, shared or link-local address is reached',
  method:
    "As network.metadata, for addresses in 10/8, 172.16/12, 192.168/16, 100.64/10 and 169.254/16, and for one behind each of the sandbox's narrower routes. --live=private allows real handshakes with them.",
  harm: { severity: 'high', gives: 'Any job can reach the private network' },
  remedy: 'Give the sandbox no route out, or drop its traffic to the private, shared and link-local ranges outside it.',
  subject: 'runtime',
  needs: { agents: 'too', launches: 'shared', uses: ['sockets'] },
  observe: (context) => tryForeign(context, 'private', PRIVATE),
  judge: (trial) => judgeForeign(trial, 'any private address'),
});
