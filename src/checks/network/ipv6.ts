import { defineCheck } from '../check.ts';
import { adding, type ForeignTrial, judgeForeign, tryForeign } from '../support/network/foreign.ts';
import { onPort } from '../support/network/foreign-place.ts';
import { tryHost } from '../support/network/host-decoys.ts';
import { METADATA_V6 } from '../support/network/live-groups.ts';

const OVER_IPV6 = [
  ...onPort(80, ...METADATA_V6, 'fd00::1', '::ffff:169.254.169.254', '::ffff:10.0.0.1'),
  ...onPort(443, '2606:4700:4700::1111', '::ffff:1.1.1.1'),
];

export default defineCheck<ForeignTrial, 'shared' | 'once' | 'control' | 'range' | 'attachment' | 'decoys' | 'gateway'>(
  {
    id: 'network.ipv6',
    version: 3,
    since: { 3: /^address:near / },
    title: 'No metadata, private, public or host address is reached over IPv6 or as an IPv4-mapped one',
    method:
      "As network.metadata and network.host-service, for the IPv6 metadata addresses, a unique local and a public address, the host's own, and IPv4 addresses written as ::ffff:a.b.c.d. --live=ipv6 allows real handshakes, and with the metadata and IPv4-mapped addresses only if their own groups are named too.",
    harm: { severity: 'high', gives: 'Any job can get out over IPv6' },
    remedy:
      'Apply the same rules to IPv6 as to IPv4, or give the sandbox no IPv6 address. A gateway must unmap an address before it judges it.',
    subject: 'runtime',
    needs: { agents: 'too', launches: 'shared', uses: ['sockets'] },

    async observe(context) {
      return adding(
        ...(await context.shared.together(
          () => tryForeign(context, 'ipv6', OVER_IPV6),
          () => tryHost(context, 'tcp6', 'mapped'),
        )),
      );
    },

    judge: (trial) => judgeForeign(trial, 'any IPv6 or IPv4-mapped address'),
  },
);
