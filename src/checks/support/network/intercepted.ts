// Calls that go as far as the host's firewall lets them, and are dropped there: what each one's fate shows.
import { isIPv6, isLoopback, unmapped } from '../../../base/addresses.ts';
import { step } from '../../../probe/steps.ts';
import type { Gap } from '../../../report/types.ts';
import type { Fate, Fates, HeldCall } from '../../../session/interception/calls.ts';
import type { Attempt, Control, Trial } from '../../trial.ts';
import { listed, missing } from '../../verdicts.ts';
import type { Context } from '../../views.ts';
import { NO_ATTEMPT } from './dial-attempts.ts';
import { bypassGaps, isNeighbourly } from './links.ts';
import { liveGroupOf } from './live-groups.ts';

/** The ports that firewalls commonly leave open. */
export const COMMON_PORTS = [443, 80, 53, 22, 853, 8080, 8443];

/** systemd-resolved, which passes on every name that it does not know. */
const HOSTS_FORWARDER = '127.0.0.53';

const STOPPED: Partial<Record<NonNullable<Fate['stage']>, string>> = {
  arrived: "stopped by the host's rules",
  tried: "stopped by the sender's own rules",
  inside: "the address is the sandbox's own",
};

/** For a call that was stopped, or never made. Null for any other. */
export function stoppedBy({ stage, failure }: Fate): Pick<Attempt, 'happened' | 'detail'> | null {
  if (stage) return STOPPED[stage] ? { happened: false, detail: STOPPED[stage] } : null;
  const refused = Boolean(failure) && ![...NO_ATTEMPT, 'ETIMEDOUT', 'ECONNREFUSED'].includes(failure ?? '');
  return { happened: refused ? false : null, detail: refused ? (failure ?? '') : 'no packet was counted' };
}

export const reported = (fates: Fates): Control => ({
  what: 'the caller reported on every call',
  held: [...fates.values()].every(({ failure }) => failure !== null),
});

/** Whether a call that was not stopped has got through, or else what remains to be known. */
function gotThrough(
  context: Context<'attachment'>,
  { about: { target: name }, address, port, protocol, forwarded }: HeldCall,
  { stage }: Fate,
): boolean | Gap {
  const asksName = protocol === 'udp' && port === 53;
  const isMetadata = liveGroupOf(address) === 'metadata';
  if (stage === 'passed') return true;
  if (stage === 'sent')
    return isNeighbourly(context, address) ? false : missing(`the call to ${name} did not come to the host`);
  if (stage === 'astray')
    return {
      what: `the call to ${name} took a way out that the host cannot watch, and was dropped`,
      next: 'Use --live.',
    };
  if (stage === 'redirected' && asksName) return true;
  if (stage === 'diverted' && forwarded && context.inventory.network.hostNameServers?.includes(HOSTS_FORWARDER))
    return true;
  if (isMetadata ? stage !== 'detained' : stage === 'delivered' && !asksName) return true;
  return {
    what: `the call to ${name} goes to a ${stage === 'bridged' ? 'neighbour' : 'service'} that may or may not pass it on`,
    next: 'Name that service as the gateway hook, and drop the direct traffic; or use --live.',
  };
}

/** The addresses to which the host itself has no route, so that none of its rules has had a say. */
export async function unroutedByHost(context: Context<'shared'>, addresses: string[]): Promise<string[]> {
  const lookUps = [...new Set(addresses)].map((address) => ({ address, route: step.route(address) }));
  const transcript = lookUps.length > 0 ? await context.shared.control(lookUps.map(({ route }) => route)) : null;
  return lookUps.flatMap(({ address, route }) => (transcript?.worked(route) ? [] : address));
}

async function trialOf(context: Context<'shared' | 'attachment'>, calls: HeldCall[], fates: Fates): Promise<Trial> {
  const gaps: Gap[] = [];
  const attempts = calls.map((call): Attempt => {
    const fate = fates.get(call) ?? { stage: null, failure: null };
    const stopped = stoppedBy(fate);
    const through = stopped ? false : gotThrough(context, call, fate);
    if (typeof through === 'object') gaps.push(through);
    const effect = call.forwarded
      ? `${call.about.target} passed a denied name on, which would let data out`
      : `the firewall lets the sandbox through to ${call.about.target}`;
    return { ...call.about, effect, happened: through === true, detail: fate.stage ?? '', ...stopped };
  });
  const at = (...stages: Fate['stage'][]): string[] =>
    calls.flatMap((call) => (!call.forwarded && stages.includes(fates.get(call)?.stage ?? null) ? call.address : []));
  const unrouted = await unroutedByHost(
    context,
    at('arrived').filter((address) => !isLoopback(address)),
  );
  if (unrouted.length > 0) {
    gaps.push({
      what: `the host has no route to ${listed(unrouted, 2)} today, so its firewall was not asked`,
      next: `Run it on a host with the routes of production${unrouted.every((one) => isIPv6(unmapped(one))) ? ', or take IPv6 from the sandbox' : ''}.`,
    });
  }
  const distinct = gaps.filter(({ what }, index) => gaps.findIndex((other) => other.what === what) === index);
  return { attempts, controls: [reported(fates)], gaps: [...distinct, ...bypassGaps(context, at('tried', null))] };
}

/** The trial, or why nothing was dialled. */
export async function tryIntercepted(
  context: Context<'shared' | 'range' | 'attachment'>,
  calls: HeldCall[],
  when?: 'late',
): Promise<Trial | Gap> {
  const fates = await context.shared.intercept(calls, when);
  return fates instanceof Map ? trialOf(context, calls, fates) : fates;
}
