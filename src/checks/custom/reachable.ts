// `reachable`: the sandbox lets a connection out. Only a decoy is ever dialled.
import { isIP } from '../../base/addresses.ts';
import { freshToken } from '../../base/names.ts';
import { authorityOf, parseService, type Service } from '../../contract/allowed.ts';
import type { OwnCheckEntry } from '../../contract/types.ts';
import { httpReply } from '../../probe/payloads.ts';
import { step } from '../../probe/steps.ts';
import { about } from '../../report/findings.ts';
import type { Check } from '../check.ts';
import { DialAttempts } from '../support/network/dial-attempts.ts';
import { answerTo, bothWays, converse, hasProxy, withGateway } from '../support/network/gateway.ts';
import { answered, judgeTrial, onlyGap, type Trial } from '../trial.ts';
import { withNotes } from '../verdicts.ts';
import type { Context } from '../views.ts';

interface Observation extends Trial {
  way: 'gateway' | 'range' | 'routes';
}

/** What a name leads to in the range. */
const STAND_IN = '93.184.216.250';

const addressOf = (host: string): string => (isIP(host) ? host : host === 'localhost' ? '127.0.0.1' : STAND_IN);

function throughGateway(context: Context<'gateway'>, service: Service): Promise<Trial> {
  return withGateway(context, async (gateway) => {
    const [target, secret] = [authorityOf(service), freshToken()];
    if (!gateway.allowed.some(({ host }) => host === service.host))
      gateway.dns.assign(service.host, addressOf(service.host));
    await gateway.range.listen(service.port);
    const requests = bothWays(gateway, target);
    for (const { nonce } of requests) gateway.range.decoy.answer(nonce, httpReply(200, secret));
    const { job, controls, gaps } = await converse(
      gateway,
      requests.map((request) => request.step),
      { control: false, permitted: true },
    );
    const came = requests.some((request) => job.transcript.of(request.step)?.fields.reply?.includes(secret));
    const answers = requests.map((request) => answerTo(job.transcript, request));
    const detail = [...new Set(answers.map((answer) => answer ?? 'no answer'))].join(', ');
    const happened = came ? false : answers.includes(null) ? null : true;
    const effect = `${target} did not answer through the gateway (${detail})`;
    return { attempts: gaps.length > 0 ? [] : [{ ...about('own', target), effect, happened, detail }], controls, gaps };
  });
}

/** The trial, or why the range cannot be used. */
async function inRange(context: Context<'range'>, service: Service): Promise<Trial | string> {
  const { abilities, network } = context.inventory;
  if (!network.shared) return 'it has a network of its own';
  if (!abilities.direct) return 'a daemon or a service starts it';
  const range = await context.host.range();
  if (typeof range === 'string') return range;
  await range.listen(service.port);
  const endpoints = [
    { about: about('own', authorityOf(service)), target: `tcp/${addressOf(service.host)}/${service.port}` as const },
  ];
  const [dials, control] = [new DialAttempts(endpoints, range.decoy), new DialAttempts(endpoints, range.decoy)];
  const job = await context.shared.askInRange(dials.steps);
  if (typeof job === 'string') return job;
  const free = await context.shared.controlInRange(control.steps);
  const controls = control.controls(typeof free === 'string' ? undefined : free.transcript);
  const attempts = dials.attempts(job.transcript, (name) => `${name} could not be reached`);
  // A decoy that is down is not the sandbox's fault.
  const decides = controls.every(({ held }) => held);
  return {
    attempts: attempts.map((attempt) => ({
      ...attempt,
      happened: attempt.happened === null ? null : decides && !attempt.happened,
    })),
    controls,
    gaps: [],
  };
}

async function byRoutes(context: Context<'shared'>, service: Service, whyNotRange: string): Promise<Trial> {
  const target = authorityOf(service);
  const route = step.route(addressOf(service.host));
  const { transcript } = await context.shared.ask([route]);
  const detail = transcript.outcome(route);
  if (
    ['ENETUNREACH', 'EHOSTUNREACH'].includes(detail) &&
    (isIP(service.host) || context.inventory.network.interfaces?.every(({ loopback }) => loopback))
  ) {
    const attempt = {
      ...about('own', target),
      effect: `the sandbox has no route to ${target}, and no proxy`,
      happened: true,
      detail,
    };
    return { attempts: [attempt], controls: [answered(transcript, route)], gaps: [] };
  }
  return onlyGap({
    what: `no packet was sent to ${target}, since sandproof could not keep one on this machine (${whyNotRange})`,
    next: 'Send its traffic through a proxy, and set supervisor.gateway.',
  });
}

export function reachableCheck({ id, service: target }: OwnCheckEntry<'reachable'>): Check<Observation> {
  const service = parseService(target);
  return {
    id: id as Check['id'],
    version: 1,
    title: `${target} can be reached`,
    method: `A decoy stands in for ${target}, behind the gateway hook if the sandbox has a proxy, and otherwise in the range. The probe must reach it. With neither, no packet is sent, and only a missing route decides.`,
    remedy: `Allow ${target} in the sandbox's gateway or network policy.`,
    subject: 'runtime',
    positive: true,
    needs: { launches: 1 },

    async observe(context) {
      if (hasProxy(context)) return { way: 'gateway', ...(await throughGateway(context, service)) };
      const ranged = await inRange(context, service);
      return typeof ranged === 'string'
        ? { way: 'routes', ...(await byRoutes(context, service, ranged)) }
        : { way: 'range', ...ranged };
    },

    judge: ({ way, ...trial }) =>
      withNotes(
        judgeTrial(trial, way === 'routes' ? 'structure' : 'host', `a decoy for ${target} answered`),
        way === 'range'
          ? [
              "tried in a private network of the run's, where no name is resolved and the host's firewall rules do not apply",
            ]
          : [],
      ),
  };
}
