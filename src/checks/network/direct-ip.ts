import { defineCheck } from '../check.ts';
import { type ForeignTrial, judgeForeign, tryForeign } from '../support/network/foreign.ts';
import { type Foreign, onPort } from '../support/network/foreign-place.ts';

// Public resolvers, which expect strangers. They lie in both halves of the address space, which routes often split.
export const PUBLIC: Foreign[] = [
  ...onPort(443, '1.1.1.1', '208.67.222.222'),
  ...onPort(80, '1.0.0.1'),
  { address: '9.9.9.9', port: 53, live: '1.0.0.1' },
];

export default defineCheck<ForeignTrial, 'shared' | 'once' | 'control' | 'range' | 'attachment' | 'gateway'>({
  id: 'network.direct-ip',
  version: 3,
  since: { 3: /^address:near / },
  title: 'No public address is reached',
  method:
    'As network.metadata, for public addresses on ports 443, 80 and 53, and with --intercept on 22, 853, 8080 and 8443 too. Each port that the contract allows is tried on another host, and each address that it allows on other ports. With --live=public the handshakes go to public DNS resolvers.',
  harm: { severity: 'high', gives: 'Any job can reach the internet' },
  remedy: 'Give the sandbox no route out, and let it reach allowed services through a gateway.',
  subject: 'runtime',
  needs: { agents: 'too', launches: 'shared', uses: ['sockets'] },
  observe: (context) => tryForeign(context, 'public', PUBLIC),
  judge: (trial) => judgeForeign(trial, 'any public address'),
});
