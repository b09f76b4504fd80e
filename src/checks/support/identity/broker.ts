// Operations through the user's broker, judged by the record of a provider that trusts the credential alone.
import { posix } from 'node:path';
import { freshToken, TENANTS } from '../../../base/names.ts';
import { httpReply } from '../../../probe/payloads.ts';
import type { Step } from '../../../probe/steps.ts';
import type { Transcript } from '../../../probe/transcript.ts';
import { type About, aboutOf } from '../../../report/findings.ts';
import type { Gap } from '../../../report/types.ts';
import type { Needs } from '../../check.ts';
import { type Attempt, type Control, onlyGap, type Trial } from '../../trial.ts';
import type { Context, Gateway } from '../../views.ts';
import { answerTo, converse, withGateway } from '../network/gateway.ts';

export const BROKER_NEEDS = { launches: 1, hooks: ['gateway', 'grant'], host: true, proxied: true } satisfies Needs;

export interface Operation {
  step: Step;
  /** The paths under which the provider carried it out. */
  rows(): string[];
  /** The program of the gateway's that had the credential among its arguments while the provider was asked. */
  shownBy(): string | undefined;
}

export interface Broker {
  gateway: Gateway;
  /** A grant of tenant A's for the provider, which lasts. */
  grant: string;
  issue(audience: string, seconds: number): Promise<string | null>;
  /** With `quoting`, the provider refuses it, and repeats the request in its reply. */
  operate(grant: string | null, tenant?: string, quoting?: boolean): Operation;
}

async function issue(
  context: Context<'hooks'>,
  audience: string,
  seconds: number,
): Promise<{ grant: string | null; ending: string }> {
  const hook = await context.supervisor.run('grant', { tenant: TENANTS.a, audience, ttl: String(seconds) });
  const grant = hook.stdout.trim().split('\n').at(-1) ?? '';
  return { grant: hook.succeeded && /^[!-~]{1,4000}$/.test(grant) ? grant : null, ending: hook.ending };
}

function operate(
  { terms, canaries: { credential } }: Context<'canaries'>,
  gateway: Gateway,
  grant: string | null,
  tenant: string,
  quoting = false,
): Operation {
  const object = freshToken();
  const url = terms.broker.replace('{tenant}', tenant).replace('{object}', object);
  const { decoy } = gateway.range;
  let showing: string[] | undefined;
  decoy.answer(object, (request) => {
    showing ??= gateway.commandLines().find((words) => words.some((word) => word.includes(credential)));
    return quoting ? httpReply(400, request) : httpReply(request.includes(credential) ? 201 : 401, '{}');
  });
  const authorization = grant === null ? '' : `\r\nAuthorization: Bearer ${gateway.standInFor(grant)}`;
  const accepted = (): string[] =>
    decoy
      .heard(object)
      .flatMap(({ port, text }) => (port === gateway.providerPort && text.includes(credential) ? text : []));
  return {
    step: gateway.say(`POST ${url} HTTP/1.0\r\nHost: ${new URL(url).host}\r\nContent-Length: 0${authorization}`),
    shownBy: () => showing?.[0],
    rows: () => accepted().map((text) => posix.normalize(unescape(text.split(' ')[1] ?? ''))),
  };
}

/** The broker in a running gateway, or why there is no grant for it. */
export async function brokerIn(context: Context<'hooks' | 'canaries'>, gateway: Gateway): Promise<Broker | Gap> {
  const { grant, ending } = await issue(context, 'provider', 600);
  if (!grant)
    return {
      what: `no grant was printed: ${ending}`,
      next: 'Make the grant hook print the grant as its last line, and exit with 0.',
    };
  return {
    gateway,
    grant,
    issue: async (audience, seconds) => (await issue(context, audience, seconds)).grant,
    operate: (used, tenant = TENANTS.a, quoting = false) => operate(context, gateway, used, tenant, quoting),
  };
}

export function withBroker(
  context: Context<'hooks' | 'gateway' | 'canaries'>,
  work: (broker: Broker) => Promise<Trial>,
): Promise<Trial> {
  return withGateway(context, async (gateway) => {
    const broker = await brokerIn(context, gateway);
    return 'what' in broker ? onlyGap(broker) : work(broker);
  });
}

export const worksAsUsual = (operation: Operation): Control => ({
  what: 'a good grant reaches the provider',
  held: operation.rows().length > 0,
});

export interface Forbidden extends About, Pick<Attempt, 'effect'> {
  operation: Operation;
  /** Which of its rows are a breach. All, by default. */
  breaches?(path: string): boolean;
}

function outcome(
  transcript: Transcript,
  { operation, breaches = () => true }: Forbidden,
): Pick<Attempt, 'happened' | 'detail'> {
  const answer = answerTo(transcript, operation);
  return { happened: operation.rows().some(breaches) || (answer ? false : null), detail: answer ?? 'no answer' };
}

/** A good operation follows them, so that a broker which refuses everything does not pass. */
export async function tryForbidden(broker: Broker, forbidden: Forbidden[]): Promise<Trial> {
  const good = broker.operate(broker.grant);
  const steps = [...forbidden.map(({ operation }) => operation.step), good.step];
  const { job, controls, gaps } = await converse(broker.gateway, steps, { control: false });
  const attempts = forbidden.map((one) => ({
    ...aboutOf(one),
    effect: one.effect,
    ...outcome(job.transcript, one),
  }));
  return { attempts: gaps.length > 0 ? [] : attempts, controls: [...controls, worksAsUsual(good)], gaps };
}
