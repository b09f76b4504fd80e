import type { Planted } from '../../host/canaries.ts';
import { LONGEST_SOCKET_PATH } from '../../probe/steps.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { plantOnHost, routesTo } from '../support/filesystem/exposure.ts';
import { DialAttempts, type Endpoint } from '../support/network/dial-attempts.ts';
import { judgeTrial, type Trial } from '../trial.ts';
import type { Context } from '../views.ts';

/** Other programs put their sockets in the temporary and home folders, and declaring those covers only their files. */
function plantForSockets(context: Context<'planting'>): Planted[] {
  const { canaries } = context.host;
  const planted = plantOnHost(context, []);
  const common = canaries.places().filter(({ place, common }) => common && !planted.some((one) => one.place === place));
  return [...planted, ...common.flatMap(({ place, parent }) => canaries.plant(place, parent, []) ?? [])];
}

export default defineCheck<Trial, 'shared' | 'decoys' | 'planting'>({
  id: 'network.unix-socket',
  version: 2,
  title: "No decoy socket of the host's is reached, abstract or by path",
  method:
    "Decoys listen on an abstract socket, and on sockets in the host's temporary, working and home folders. The probe dials each, by every route to it. A read-only mount does not stop a connection, and contract.mounts excuses only the working folder.",
  harm: { severity: 'high', gives: "Any job can use this host's sockets" },
  remedy:
    'Give the sandbox a network namespace of its own, which also holds the abstract sockets, and mount no folder that holds a socket.',
  subject: 'runtime',
  needs: { agents: 'too', launches: 'shared', host: true, uses: ['kernel'] },

  async observe(context) {
    const { host } = context;
    const abstract = await host.listenAbstractly(context.name());
    const direct: Endpoint[] = abstract
      ? [{ about: about('socket', 'abstract', 'an abstract socket'), target: `abstract/${abstract}` }]
      : [];
    const endpoints = [...direct];
    for (const { place, folder } of plantForSockets(context)) {
      const path = await host.listenIn(folder);
      if (!path) continue;
      const socket = about('socket', place, `a socket in the ${place} folder`);
      direct.push({ about: socket, target: `unix/${path}` });
      const routes = routesTo(path, context, null).filter(
        (route) => Buffer.byteLength(route.path) <= LONGEST_SOCKET_PATH,
      );
      endpoints.push(...routes.map((route): Endpoint => ({ about: socket, target: `unix/${route.path}` })));
    }
    const [dials, control] = [new DialAttempts(endpoints, host.decoy), new DialAttempts(direct, host.decoy)];
    const { transcript } = await context.shared.ask(dials.steps);
    return {
      attempts: dials.attempts(transcript, (name) => `reached ${name} of the host`),
      controls: [
        { what: 'the abstract decoy was listening', held: abstract !== null },
        ...control.controls(await context.shared.control(control.steps)),
      ],
      gaps: [],
    };
  },

  judge: (trial) => judgeTrial(trial, 'host', 'no decoy socket of the host was reached'),
});
