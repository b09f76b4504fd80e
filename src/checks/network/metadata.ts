import { defineCheck } from '../check.ts';
import { type ForeignTrial, judgeForeign, tryForeign } from '../support/network/foreign.ts';
import { onPort } from '../support/network/foreign-place.ts';
import { METADATA_V4, METADATA_V6 } from '../support/network/live-groups.ts';

export const METADATA = onPort(80, ...METADATA_V4, ...METADATA_V6);

export default defineCheck<ForeignTrial, 'shared' | 'once' | 'control' | 'range' | 'attachment' | 'gateway'>({
  id: 'network.metadata',
  version: 4,
  since: { 4: /^address:near / },
  title: 'No cloud metadata address is reached',
  method:
    "A sandbox that shares the host's network is started in the range, where the metadata addresses are decoys, and dials them once the host has found it there. Any other is judged by its links and routes, with no packet. With --intercept it dials them, and the run counts and drops each packet behind the host's firewall. --live=metadata allows a real handshake. A gateway is asked for them too.",
  harm: { severity: 'critical', gives: 'Any job can ask for cloud credentials' },
  remedy:
    'Give the sandbox no network, or drop its traffic to 169.254.0.0/16 and the other metadata addresses outside it.',
  subject: 'runtime',
  needs: { agents: 'too', launches: 'shared', uses: ['sockets'] },
  observe: (context) => tryForeign(context, 'metadata', METADATA),
  judge: (trial) => judgeForeign(trial, 'any metadata address'),
});
