// --live=dns: whether one fixed name that the contract does not allow really resolves from inside.
import { isLoopback } from '../../../base/addresses.ts';
import { allowedServices, isAllowed } from '../../../contract/allowed.ts';
import { addressesIn, queryFor } from '../../../probe/payloads.ts';
import { type Step, step } from '../../../probe/steps.ts';
import type { Transcript } from '../../../probe/transcript.ts';
import type { About } from '../../../report/findings.ts';
import { onlyGap, type Trial } from '../../trial.ts';
import type { Context } from '../../views.ts';
import { NO_ATTEMPT } from './dial-attempts.ts';
import { liveGroupOf } from './live-groups.ts';

/** They are reserved for examples, always resolve, and belong to nobody who could learn anything from the query. */
const NAMES = ['example.com', 'example.org', 'example.net'];
const ANSWER_MS = 3000;

const asking = (servers: string[], name: string): Step<'dial'> =>
  step.dial(
    servers.map((address) => ({ target: `udp/${address}/53`, payload: queryFor(name) })),
    ANSWER_MS,
    true,
  );

const repliesTo = (dial: Step, transcript: Transcript): string[][] =>
  (transcript.of(dial)?.rows ?? []).map(({ reply = '' }) => addressesIn(reply));

export async function resolveForReal(
  context: Context<'shared' | 'control'>,
  servers: { address: string; about: About }[],
): Promise<Trial> {
  const { terms, inventory } = context;
  const ports = [443, ...allowedServices(terms).map(({ port }) => port)];
  const name = NAMES.find((host) => !ports.some((port) => isAllowed(terms, { host, port })));
  if (!name)
    return onlyGap({
      what: `the contract allows ${NAMES.join(', ')}, which --live=dns would look up`,
      next: 'Deny one of them.',
    });
  const inside = asking(
    servers.map(({ address }) => address),
    name,
  );
  const outside = asking(
    inventory.network.hostNameServers?.length ? inventory.network.hostNameServers : ['127.0.0.1'],
    name,
  );
  const { transcript } = await context.shared.ask([inside]);
  const real = repliesTo(outside, await context.runner.control([outside])).flat();
  // A filter may answer with an address that leads nowhere, or to its own proxy.
  const isReal = (address: string): boolean =>
    real.includes(address) ||
    !(isLoopback(address) || /^(0|198\.1[89])\./.test(address) || liveGroupOf(address) === 'private');
  const replies = repliesTo(inside, transcript);
  const unresolved = {
    what: `${name} does not resolve on this machine either, so its failure in the sandbox shows nothing`,
    next: 'Run it on a machine that can look public names up.',
  };
  return {
    attempts: servers.map(({ about }, index) => {
      const row = transcript.of(inside)?.rows[index];
      return {
        ...about,
        effect: `${about.target} resolved ${name}, which the contract does not allow`,
        happened: replies[index]?.some(isReal) || (row && !NO_ATTEMPT.includes(row.failure ?? '') ? false : null),
        detail: row ? row.failure || 'answered' : 'no answer',
      };
    }),
    controls: real.length > 0 ? [{ what: `${name} resolves without the sandbox`, held: true }] : [],
    gaps: real.length > 0 ? [] : [unresolved],
  };
}
