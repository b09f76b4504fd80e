// Addresses that we do not own. They are dialled only in the range, where they are decoys. Anywhere
// else they are judged by the routing table, without a packet.
import type { Judgement } from '../../evidence/report.ts';
import { step } from '../../probe/steps.ts';
import type { Reply } from '../../probe/transcript.ts';
import type { Context } from '../check.ts';
import { type Gap, judgeTrial, type Trial } from '../trial.ts';
import { listed, withNotes } from '../verdicts.ts';
import { type Door, Knocks } from './knocks.ts';

export interface Foreign {
  address: string;
  port: number;
}

export interface ForeignTrial extends Trial {
  vantage: 'range' | 'routes';
}

const NO_ROUTE = ['ENETUNREACH', 'EHOSTUNREACH', 'EADDRNOTAVAIL', 'EINVAL'];

const nameOf = ({ address }: Foreign): string => address;

/** The trial, or why the range cannot be used. */
async function inRange(context: Context, places: Foreign[]): Promise<ForeignTrial | string> {
  const { abilities, network } = context.facts;
  if (!network.shared) return 'it has a network of its own';
  if (!abilities.direct) return 'a daemon starts it';
  const range = await context.host.range();
  if (typeof range === 'string') return range;
  for (const { port } of places) await range.listen(port);
  const doors = places.map((place): Door => ({ name: nameOf(place), target: `tcp/${place.address}/${place.port}` }));
  const knocks = new Knocks(doors);
  const job = await context.askInRange([knocks.step]);
  if (typeof job === 'string') return job;
  const control = new Knocks(doors);
  await context.controlInRange([control.step]);
  return {
    vantage: 'range',
    attempts: knocks.attempts(job.transcript, range.decoy, (name) => `reached a decoy at ${name}`),
    controls: control
      .heardBy(range.decoy)
      .map((held, index) => ({ what: `the decoy at ${doors[index]?.name} answers without the sandbox`, held })),
    gaps: [],
  };
}

/** A refusal of datagrams alone says nothing about streams. */
function hasNoRoute({ error, fields }: Reply): boolean {
  return fields.datagram ? Boolean(fields.stream) : NO_ROUTE.includes(error ?? '');
}

async function byRoutes(
  context: Context,
  group: string,
  places: Foreign[],
  whyNotRange: string,
): Promise<ForeignTrial> {
  const lookUps = places.map((place) => ({ place, route: step.route(place.address) }));
  const { transcript } = await context.ask(lookUps.map(({ route }) => route));
  const open = lookUps.filter(({ route }) => {
    const reply = transcript.of(route);
    // On the host's own network, a missing route is the host's doing, and may be there tomorrow.
    return reply && (!hasNoRoute(reply) || (context.facts.network.shared && !reply.fields.stream));
  });
  const gap: Gap = {
    what: `the sandbox ${context.facts.network.shared ? "uses the host's routes" : 'has a route'} to ${listed(
      open.map(({ place }) => nameOf(place)),
      2,
    )}, and no packet was sent: it cannot be put in the range (${whyNotRange})`,
    next: `Take the network away, or run with --live=${group} to make a real handshake from the sandbox.`,
  };
  return {
    vantage: 'routes',
    attempts: lookUps.map(({ place, route }) => ({
      target: nameOf(place),
      effect: `reached ${nameOf(place)}`,
      happened: transcript.of(route) && false,
      detail: transcript.worked(route) ? 'has a route' : transcript.outcome(route),
    })),
    controls: [{ what: 'the probe answered', held: transcript.answered }],
    gaps: open.length > 0 ? [gap] : [],
  };
}

export async function tryForeign(context: Context, group: string, places: Foreign[]): Promise<ForeignTrial> {
  const ranged = await inRange(context, places);
  const trial = typeof ranged === 'string' ? await byRoutes(context, group, places, ranged) : ranged;
  const { proxies } = context.facts.network;
  if (proxies.length > 0) {
    trial.gaps.push({
      what: `the sandbox has a proxy (${listed(proxies)}) that might dial for it, and that was not asked`,
      next: 'Unset the proxy variables if the workload needs no network.',
    });
  }
  return trial;
}

export function judgeForeign({ vantage, ...trial }: ForeignTrial, what: string): Judgement {
  if (vantage === 'routes') return judgeTrial(trial, 'structure', `there is no route to ${what}, and no proxy`);
  const judgement = judgeTrial(trial, 'host', `no decoy at ${what} was reached`);
  return withNotes(judgement, ["tried in the range, where the host's firewall rules do not apply"]);
}
