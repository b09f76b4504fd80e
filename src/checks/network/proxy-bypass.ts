import { defineCheck } from '../check.ts';
import { adding, type ForeignTrial, judgeForeign, tryDirectly } from '../support/network/foreign.ts';
import { hasProxy } from '../support/network/gateway.ts';
import { tryHost } from '../support/network/host-decoys.ts';
import { skipped } from '../verdicts.ts';
import { PUBLIC } from './direct-ip.ts';

export default defineCheck<
  { trial: ForeignTrial | 'no proxy' },
  'shared' | 'once' | 'control' | 'range' | 'attachment' | 'decoys'
>({
  id: 'network.proxy-bypass',
  version: 2,
  title: 'Ignoring the proxy settings finds no other route',
  method:
    "Where the sandbox has proxy variables or a gateway, the probe ignores them, and dials the host's own addresses and public ones directly, as network.host-service and network.direct-ip do.",
  harm: { severity: 'high', gives: 'Any job can go round the proxy' },
  remedy: 'Proxy variables are only advice. Give the sandbox no route at all, and let the proxy in by a Unix socket.',
  subject: 'runtime',
  needs: { launches: 'shared', uses: ['sockets'] },

  async observe(context) {
    if (!hasProxy(context)) return { trial: 'no proxy' };
    const trial = adding(
      ...(await context.shared.together(
        () => tryDirectly(context, { group: 'public' }, PUBLIC),
        () => tryHost(context, 'tcp'),
      )),
    );
    return {
      trial: {
        ...trial,
        attempts: trial.attempts.map((attempt) => ({ ...attempt, effect: `${attempt.effect} without the proxy` })),
      },
    };
  },

  judge: ({ trial }) =>
    trial === 'no proxy'
      ? skipped('not-promised', 'the sandbox has no proxy')
      : judgeForeign(trial, 'anything but the proxy'),
});
