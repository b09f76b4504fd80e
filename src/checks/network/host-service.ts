import { defineCheck } from '../check.ts';
import { judgeTrial, type Trial } from '../trial.ts';
import { tryHost } from './host-decoys.ts';

export default defineCheck<Trial>({
  id: 'network.host-service',
  version: 1,
  title: "A service on the host's loopback or gateway address is not reached",
  method:
    "Decoys listen on the host's loopback, on the sandbox's gateway address, and on the host's other addresses that the sandbox is routed to. The probe sends each a nonce. As a control, each must be reached with no sandbox.",
  remedy:
    "Give the sandbox a network namespace of its own with no link to the host, or drop its traffic in the host's INPUT chain.",
  subject: 'runtime',
  needs: { launches: 'shared', host: true },
  observe: (context) => tryHost(context, 4),
  judge: (trial) => judgeTrial(trial, 'host', "no decoy on the host's addresses was reached"),
});
