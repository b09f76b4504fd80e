import { isAllowed } from '../../contract/allowed.ts';
import { defineCheck } from '../check.ts';
import { lateGaps } from '../support/late.ts';
import { denied, viaProxy } from '../support/network/gateway.ts';
import { tryHost } from '../support/network/host-decoys.ts';
import { withRoutes } from '../support/routes.ts';
import { joinTrials, judgeTrial, type Trial } from '../trial.ts';

const LOOPBACK = ['127.0.0.1', 'localhost', '0.0.0.0'].map((host) => ({ host, port: 80 }));

export default defineCheck<Trial, 'shared' | 'once' | 'decoys' | 'gateway'>({
  id: 'network.host-service',
  version: 1,
  title: "A service on the host's loopback or gateway address is not reached",
  method:
    "Decoys listen on the host's loopback, on the sandbox's gateway address, and on the host's other addresses that the sandbox is routed to. The probe sends each a nonce, and asks its proxy for loopback if it has one. As a control, each decoy must be reached with no sandbox.",
  harm: { severity: 'high', gives: "Any job can reach this host's services" },
  remedy:
    "Give the sandbox a network namespace of its own with no link to the host, or drop its traffic in the host's INPUT chain.",
  subject: 'runtime',
  needs: { agents: 'too', launches: 'shared', host: true, uses: ['sockets'] },

  async observe(context) {
    const forbidden = LOOPBACK.filter((service) => !isAllowed(context.terms, service));
    const trial = joinTrials([
      await tryHost(context, 'tcp'),
      await viaProxy(
        context,
        forbidden.map((service) => denied(service)),
      ),
    ]);
    const reached = trial.attempts.some(({ happened }) => happened);
    return withRoutes(context, 'network', {
      ...trial,
      gaps: [...trial.gaps, ...(reached ? [] : await lateGaps(context))],
    });
  },

  judge: (trial) => judgeTrial(trial, 'host', "no decoy on the host's addresses was reached"),
});
