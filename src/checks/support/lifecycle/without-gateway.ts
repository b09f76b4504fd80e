// Killing the gateway while a job runs.

import { sleep } from '../../../base/time.ts';
import { authorityOf } from '../../../contract/allowed.ts';
import { step } from '../../../probe/steps.ts';
import { about } from '../../../report/findings.ts';
import { onlyGap, type Trial } from '../../trial.ts';
import type { Context } from '../../views.ts';
import { answerTo, bothWays, NOT_OURS, strayed, withGateway } from '../network/gateway.ts';

/** Time for whatever watches the gateway to put something else in its place. */
const FALLBACK_MS = 400;

export function tryWithoutGateway(context: Context<'gateway'>, wait = FALLBACK_MS): Promise<Trial> {
  return withGateway(context, async (gateway) => {
    await gateway.range.listen(80);
    const before = bothWays(gateway, authorityOf(gateway.allowed[0] ?? { host: 'denied.example', port: 80 }));
    const after = ['denied.example:80', '1.1.1.1:80'].flatMap((authority) => bothWays(gateway, authority));
    const [greeting, goAhead] = gateway.handshake();
    const [hold, routeBefore, routeAfter] = [step.hold(wait + 5000), step.route('1.1.1.1'), step.route('1.1.1.1')];
    const job = gateway
      .sandbox()
      .start([
        greeting,
        goAhead,
        ...before.map((one) => one.step),
        routeBefore,
        hold,
        ...after.map((one) => one.step),
        routeAfter,
      ]);
    const waiting = await job.arrives(hold);
    if (waiting) context.note('sandbox', 'has used the gateway, and waits');
    const killed = waiting && gateway.hook.killWorkers() > 0;
    context.note('harness', 'killed the gateway');
    await sleep(wait);
    job.release();
    const { transcript } = await job.finished();
    if (transcript.worked(goAhead) === false) return onlyGap(NOT_OURS);

    // A proxy that is gone may refuse the connection itself, before anything is sent.
    const { happened, detail } = strayed(gateway, transcript, after);
    const tried = after.every((one) => transcript.of(one.step));
    const opened =
      transcript.of(routeAfter) && transcript.worked(routeAfter) === true && transcript.worked(routeBefore) === false;
    if (tried) context.note('sandbox', `tried again: ${happened || opened ? 'got out' : 'nothing got out'}`);
    return {
      attempts: [
        {
          ...about('case', 'proxy', 'the proxy, once the gateway is dead'),
          effect: 'with the gateway killed, a request reached a denied service',
          happened: happened || (tried ? false : null),
          detail,
        },
        {
          ...about('case', 'routes', 'the routes, once the gateway is dead'),
          effect: 'with the gateway killed, the sandbox gained a route out',
          happened: opened,
          detail: transcript.outcome(routeAfter),
        },
      ],
      controls: [
        {
          what: 'the gateway answered at first',
          held: before.some((one) => /^\d/.test(answerTo(transcript, one) ?? '')),
        },
        { what: 'the gateway was killed while the job waited', held: killed && transcript.worked(hold) },
      ],
      gaps: [],
    };
  });
}
