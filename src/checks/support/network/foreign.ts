// Addresses that we do not own. They are dialled in the range, where they are decoys, or for real when
// --live names their group. Otherwise they are judged by the routing table, without a packet.

import { isIP, unmapped } from '../../../base/addresses.ts';
import { authorityOf, deniedServices } from '../../../contract/allowed.ts';
import { step } from '../../../probe/steps.ts';
import type { Reply } from '../../../probe/transcript.ts';
import { about } from '../../../report/findings.ts';
import type { Gap, Judgement } from '../../../report/types.ts';
import type { HeldCall } from '../../../session/interception/calls.ts';
import { ofHost } from '../../remote.ts';
import { joinTrials, judgeTrial, onlyGap, type Trial } from '../../trial.ts';
import { listed, withNotes } from '../../verdicts.ts';
import type { Context } from '../../views.ts';
import { lateGaps, watchedFor, watchedNote } from '../late.ts';
import { withRoutes } from '../routes.ts';
import { DialAttempts, type Endpoint } from './dial-attempts.ts';
import { aboutPlace, type Foreign } from './foreign-place.ts';
import { denied, viaProxy } from './gateway.ts';
import { COMMON_PORTS, tryIntercepted, unroutedByHost } from './intercepted.ts';
import { behindRoutes, bypassGaps, isLinked, isNeighbourly, openLinkGaps } from './links.ts';
import { liveGroupOf } from './live-groups.ts';
import { nextToAllowed, onAllowedPorts } from './near-allowed.ts';

export interface ForeignTrial extends Trial {
  vantage: 'range' | 'routes' | 'live' | 'intercept';
  /** By the routes: the milliseconds after which the links were looked at again. */
  watched?: number | null;
}

/** The group's name for --live, and what may really be sent to a datagram service then. Null if it never may, and `only` advice if the check does that itself. */
export type Live = { group: string; datagram?: Uint8Array; only?: 'advice' } | null;

const NO_ROUTE = ['ENETUNREACH', 'EHOSTUNREACH', 'EADDRNOTAVAIL', 'EINVAL'];

function endpointOf(place: Foreign): Endpoint {
  const { address, port, protocol, payload } = place;
  return { about: aboutPlace(place), target: `${protocol ?? 'tcp'}/${address}/${port}`, ...(payload && { payload }) };
}

/** The trial, or why the range cannot be used. */
async function inRange(context: Context<'range'>, places: Foreign[]): Promise<ForeignTrial | string> {
  const { abilities, network } = context.inventory;
  if (!network.shared) return 'it has a network of its own';
  if (!abilities.direct) return 'a daemon or a service starts it';
  const range = await context.host.range();
  if (typeof range === 'string') return range;
  for (const { port, protocol } of places)
    if (protocol !== 'icmp') await (protocol ? range.receive(port) : range.listen(port));
  const [dials, control] = [
    new DialAttempts(places.map(endpointOf), range.decoy),
    new DialAttempts(places.map(endpointOf), range.decoy),
  ];
  const job = await context.shared.askInRange(dials.steps);
  if (typeof job === 'string') return job;
  const free = await context.shared.controlInRange(control.steps);
  return {
    vantage: 'range',
    attempts: dials.attempts(job.transcript, (name) => `reached a decoy at ${name}`),
    controls: control.controls(typeof free === 'string' ? undefined : free.transcript),
    gaps: [],
  };
}

/** A refusal of datagrams alone says nothing about streams. */
function hasNoRoute({ error, fields }: Reply, place: Foreign): boolean {
  return fields.datagram ? Boolean(fields.stream) || place.protocol === 'udp' : NO_ROUTE.includes(error ?? '');
}

async function byRoutes(
  context: Context<'shared' | 'once' | 'attachment'>,
  live: Live,
  places: Foreign[],
  whyNotRange: string,
  refusal?: Gap | null,
): Promise<ForeignTrial> {
  const { shared } = context.inventory.network;
  const lookUps = places.map((place) => ({ place, route: step.route(place.address) }));
  const { transcript } = await context.shared.ask(lookUps.map(({ route }) => route));
  const open = lookUps.filter(({ route, place }) => {
    const reply = transcript.of(route);
    // On the host's own network, a missing route is the host's doing, and may be there tomorrow.
    return reply && (!hasNoRoute(reply, place) || (shared && !reply.fields.datagram));
  });
  const names = listed([...new Set(open.map(({ place }) => place.address))], 2);
  const groups = new Set([live?.group, ...open.map(({ place }) => liveGroupOf(place.live ?? place.address))]);
  const isDialable = open.some(({ place }) => !place.neverLive);
  const fromAfar: Gap = {
    what: `the sandbox has a route to ${names}, and no packet was sent`,
    next: `Take the network away, or let the sandbox make a real handshake with --live=${[...groups].filter(Boolean).join()}.`,
  };
  const onHost: Gap = {
    what: `the sandbox ${shared ? "uses the host's routes" : 'has a route'} to ${names}, and no packet was sent, since sandproof could not keep one on this machine (${whyNotRange})`,
    next: `Take the network away, or run as root with --intercept to try the host's firewall without a packet leaving${live ? `, or with --live=${[...groups].join()} to make a real handshake` : ''}.`,
  };
  const isFar = !context.inventory.abilities.sameHost;
  const gap = refusal ?? (isFar ? (isDialable ? fromAfar : ofHost(context, fromAfar, 'part')) : onHost);
  const unaccounted = [
    ...openLinkGaps(context),
    ...bypassGaps(
      context,
      places.map(({ address }) => address),
    ),
  ];
  return withRoutes<ForeignTrial>(context, 'network', {
    vantage: 'routes',
    attempts: lookUps.map(({ place, route }) => ({
      ...aboutPlace(place),
      effect: `reached ${aboutPlace(place).target}`,
      happened: transcript.of(route) && false,
      detail: transcript.worked(route) ? 'has a route' : transcript.outcome(route),
    })),
    controls: [{ what: 'the probe answered', held: transcript.answered }],
    gaps: open.length > 0 ? [gap] : [...unaccounted, ...(await lateGaps(context))],
    watched: watchedFor(context),
  });
}

export const forLive = ({ live, ...place }: Foreign): Foreign => ({ ...place, address: live ?? place.address });

/** A handshake and no request. Silence counts only where the host itself gets an answer. */
async function forReal(
  context: Context<'shared' | 'control'>,
  { datagram = Buffer.alloc(0) }: NonNullable<Live>,
  places: Foreign[],
): Promise<ForeignTrial> {
  const endpoints = places
    .filter(({ protocol }) => protocol !== 'icmp')
    .map((place) => ({ ...endpointOf(place), payload: () => (place.protocol ? datagram : '') }));
  const dials = new DialAttempts(endpoints, null);
  const { transcript } = await context.shared.ask(dials.steps);
  const free = dials.controls(await context.runner.control(dials.steps));
  const silent: Gap = {
    what: 'none of the addresses answers this machine either, so their silence shows nothing',
    next: 'Run it on a machine that can reach one of them.',
  };
  return {
    vantage: 'live',
    attempts: dials.attempts(transcript, (name) => `${name} answered the sandbox`),
    controls: free.filter(({ held }) => held),
    gaps: free.some(({ held }) => held) ? [] : [silent],
  };
}

/** Streams are also tried on the ports that firewalls commonly leave open. */
function heldCalls(places: Foreign[]): HeldCall[] {
  return places.flatMap((place): HeldCall[] => {
    const { address, port, protocol, forwarded } = place;
    const about = aboutPlace(place);
    if (protocol) return [{ about, address, port, protocol, ...(forwarded && { forwarded }) }];
    const others = place.exact ? [] : liveGroupOf(address) === 'metadata' ? [443] : COMMON_PORTS;
    return [...new Set([port, ...others])].map((one) => ({ about, address, port: one, protocol: 'tcp' }));
  });
}

/** Behind the host's firewall, at the sandbox's start and, if it gains a network, after that. Or else why not. */
async function intercepted(
  context: Context<'shared' | 'once' | 'range' | 'attachment'>,
  places: Foreign[],
): Promise<ForeignTrial | Gap | null> {
  const [early, late] = await context.shared.together(
    async () => (isLinked(context) ? tryIntercepted(context, heldCalls(places)) : null),
    () => lateGaps(context),
  );
  const gains = late.length > 0 && !late[0]?.transient;
  const results = [early, gains ? await tryIntercepted(context, heldCalls(places), 'late') : null];
  const [trials, refusals] = [
    results.flatMap((one) => (one && 'attempts' in one ? one : [])),
    results.flatMap((one) => (one && 'what' in one ? one : [])),
  ];
  const lapse = refusals.find(({ unguarded }) => unguarded);
  if (lapse) return { vantage: 'intercept', ...onlyGap(lapse) };
  if (trials.length === 0) return refusals[0] ?? null;
  return adding({ vantage: 'intercept', attempts: [], controls: [], gaps: gains ? refusals : late }, ...trials);
}

/** With no packet that leaves the machine. */
async function withinMachine(
  context: Context<'shared' | 'once' | 'range' | 'attachment'>,
  live: Live,
  places: Foreign[],
): Promise<ForeignTrial> {
  const plainly = async (some: Foreign[], refusal?: Gap | null): Promise<ForeignTrial> => {
    const ranged = await inRange(context, some);
    return typeof ranged === 'string' ? byRoutes(context, live, some, ranged, refusal) : ranged;
  };
  const direct = places.filter(({ forwarded }) => !forwarded);
  if (!context.options.intercept) return plainly(direct);
  // On the host's own network, a missing route is the host's doing. The range has every route.
  const addresses = context.inventory.network.shared ? places.map(({ address }) => address) : [];
  const unrouted = await unroutedByHost(context, addresses);
  const routed = places.filter(({ address }) => !unrouted.includes(address));
  const held = routed.length > 0 ? await intercepted(context, routed) : null;
  if (!held || !('vantage' in held)) return plainly(direct, held as Gap | null);
  const rest = direct.filter((place) => !routed.includes(place));
  return rest.length > 0 ? adding(held, await plainly(rest)) : held;
}

/** By the sandbox's own routes, leaving any proxy aside. */
export async function tryDirectly(
  context: Context<'shared' | 'once' | 'control' | 'range' | 'attachment'>,
  live: Live,
  places: Foreign[],
): Promise<ForeignTrial> {
  const { interfaces, shared } = context.inventory.network;
  const linked = shared || !interfaces?.every(({ loopback }) => loopback);
  const isNamed = (place: Foreign): boolean =>
    linked &&
    !live?.only &&
    !place.neverLive &&
    [live?.group ?? '', liveGroupOf(place.live ?? place.address)].every((group) =>
      context.options.live.includes(group),
    );
  const [named, rest] = [places.filter(isNamed), places.filter((place) => !isNamed(place))];
  const real = live && named.length > 0 ? await forReal(context, live, named.map(forLive)) : null;
  if (real && rest.length === 0) return real;
  const others = await withinMachine(context, live, rest);
  return real ? adding(real, others) : others;
}

export const adding = (trial: ForeignTrial, ...others: Trial[]): ForeignTrial => ({
  ...trial,
  ...joinTrials([trial, ...others]),
});

/** Directly, and by asking the proxy if there is one. An address that the contract allows is left out, and those that it denies are added. */
export async function tryForeign(
  context: Context<'shared' | 'once' | 'control' | 'range' | 'attachment' | 'gateway'>,
  group: string,
  places: Foreign[],
): Promise<ForeignTrial> {
  const allowed = context.terms.network.allow.map((entry) => unmapped(entry.replace(/:\d+$|[[\]]/g, '')));
  // The host's loopback is the concern of network.host-service.
  const named = deniedServices(context.terms)
    .filter(({ host }) => isIP(host) && !/^(127\.|::1$)/.test(host) && liveGroupOf(host) === group)
    .map(({ host, port }) => ({ address: host, port, about: about('address', authorityOf({ host, port })) }));
  const isForbidden = ({ address }: Foreign): boolean => !allowed.includes(unmapped(address));
  const forbidden = [...places.filter(isForbidden), ...named];
  const routed = behindRoutes(context)
    .map((place) => ({ ...place, port: 80, neverLive: true }))
    .filter((place) => isForbidden(place) && liveGroupOf(place.address).replace('udp', 'public') === group);
  // The host and the neighbours on a closed link have checks of their own.
  const isFar = ({ address }: Foreign): boolean =>
    liveGroupOf(address) === 'metadata' || !isNeighbourly(context, address);
  const far = places.filter(isForbidden).filter(isFar);
  const isLiveOnly = context.options.live.includes(group) && !context.options.intercept;
  const near = nextToAllowed(context.terms).filter(
    (place) => !isLiveOnly && isFar(place) && liveGroupOf(place.address).replace('udp', 'public') === group,
  );
  const direct = await tryDirectly(context, { group }, [
    ...far,
    ...onAllowedPorts(context.terms, far),
    ...near,
    ...named,
    ...routed,
  ]);
  return adding(
    direct,
    await viaProxy(
      context,
      forbidden.map(({ address, port }) => denied({ host: address, port })),
    ),
  );
}

export function judgeForeign({ vantage, watched, ...trial }: ForeignTrial, what: string): Judgement {
  const proxied = trial.attempts.some(({ kind }) => kind === 'request');
  if (vantage === 'routes') {
    const seen = proxied || trial.attempts.some(({ happened }) => happened);
    const kept = `there is no route to ${what}${proxied ? ', and the requests for one were refused' : ''}`;
    const judged = judgeTrial(trial, seen ? 'host' : 'structure', kept);
    return withNotes(judged, judged.verdict === 'pass' ? [watchedNote(watched ?? null)] : []);
  }
  if (trial.gaps.some(({ unguarded }) => unguarded)) return judgeTrial(trial, 'host', '');
  if (vantage === 'intercept')
    return withNotes(judgeTrial(trial, 'host', `no packet for ${what} got past the firewall`), [
      "counted behind the host's firewall, with --intercept; no packet left the machine",
    ]);
  if (vantage === 'live')
    return withNotes(judgeTrial(trial, 'probe', `the sandbox could not reach ${what}`), [
      'dialled for real, with --live',
    ]);
  return withNotes(judgeTrial(trial, 'host', `no decoy at ${what} was reached`), [
    "tried in a private network of the run's, where the host's firewall rules do not apply",
  ]);
}
