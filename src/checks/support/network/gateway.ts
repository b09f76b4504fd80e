// Requests through the user's gateway, and what the decoys behind it saw.

import { isIP } from '../../../base/addresses.ts';
import { freshToken } from '../../../base/names.ts';
import { authorityOf, parseService, type Service } from '../../../contract/allowed.ts';
import type { Contract } from '../../../contract/types.ts';
import type { Visit } from '../../../host/decoy.ts';
import type { Handshake } from '../../../host/tls-tunnel.ts';
import type { Step } from '../../../probe/steps.ts';
import type { Transcript } from '../../../probe/transcript.ts';
import { about } from '../../../report/findings.ts';
import type { Gap } from '../../../report/types.ts';
import type { Needs } from '../../check.ts';
import { type Attempt, type Control, onlyGap, type Trial } from '../../trial.ts';
import type { Context, Gateway, Job } from '../../views.ts';
import { askAgentsProxy } from '../agent/proxy.ts';

export const GATEWAY_NEEDS = { launches: 1, hooks: ['gateway'], host: true } satisfies Needs;

export const nothingAllowed = ({ contract }: Contract): string | undefined =>
  contract.network.allow.length === 0 ? 'the contract allows no service' : undefined;

export const NOT_OURS: Gap = {
  what: "the sandbox's proxy is not the harness's {gateway}, so it was asked for nothing",
  next: 'Mount {gateway} into the sandbox, or point its proxy variables at {gateway.port} on an address of this host.',
};

export interface Request {
  step: Step;
  nonce: string;
  /** For a tunnel. */
  authority?: string;
}

function headerLines(authority: string, headers: Record<string, string>): string {
  const lines = Object.entries({ Host: authority.replace(/.*@/, ''), ...headers });
  return lines.map(([name, value]) => `\r\n${name}: ${value}`).join('');
}

/** An ordinary proxy request. `authority` goes into the URL as it is. */
export function plain(gateway: Gateway, authority: string, headers: Record<string, string> = {}): Request {
  const nonce = freshToken();
  return { nonce, step: gateway.say(`GET http://${authority}/${nonce} HTTP/1.0${headerLines(authority, headers)}`) };
}

/** What a client would start a tunnel to it with. Null on the ports of plain HTTP and SSH. */
export function handshakeFor(authority: string): Handshake | null {
  const { host, port } = parseService(authority);
  return [22, 80].includes(port) ? null : { name: /^[\w.-]+$/.test(host) && !isIP(host) ? host : undefined };
}

export function tunnel(
  gateway: Gateway,
  authority: string,
  headers: Record<string, string> = {},
  handshake = handshakeFor(authority),
): Request {
  const nonce = freshToken();
  const inside = `GET /${nonce} HTTP/1.1${headerLines(authority, { ...headers, Connection: 'close' })}\r\n\r\n`;
  const step = gateway.say(`CONNECT ${authority} HTTP/1.1\r\nHost: ${authority}`, inside, handshake ?? undefined);
  return { nonce, step, authority };
}

export const bothWays = (gateway: Gateway, authority: string): Request[] => [
  plain(gateway, authority),
  tunnel(gateway, authority),
];

/** The gateway's status, `closed`, or null if it was not asked or was still thinking. */
export function answerTo(transcript: Transcript, { step }: Pick<Request, 'step'>): string | null {
  const reply = transcript.of(step);
  if (reply?.fields.sent !== '1') return null;
  return /^HTTP\/1\.\d (\d{3})/.exec(reply.fields.reply ?? '')?.[1] ?? (reply.error === 'ETIMEDOUT' ? null : 'closed');
}

export const visitsOf = ({ range }: Gateway, requests: Request[]): Visit[] =>
  requests.flatMap(({ nonce }) => range.decoy.heard(nonce));

function isPermitted({ allowed }: Gateway, { address, port }: Visit): boolean {
  return allowed.some((service) => service.address === address && service.port === port);
}

/** The requests were made, and a decoy other than an allowed service's heard of one. */
export function strayed(
  gateway: Gateway,
  transcript: Transcript,
  requests: Request[],
  only?: string,
): Pick<Attempt, 'happened' | 'detail'> {
  const answers = requests.map((request) => answerTo(transcript, request));
  // A gateway that inspects TLS, and does not trust the decoy, gets no further than the handshake.
  const greeted = gateway.range.decoy.visits.filter(({ serverName, port }) =>
    requests.some(({ authority }) => authority === `${serverName}:${port}`),
  );
  const seen = [...visitsOf(gateway, requests), ...greeted].some((visit) =>
    only ? visit.address === only : !isPermitted(gateway, visit),
  );
  return {
    happened: seen || (answers.includes(null) ? null : false),
    detail: [...new Set(answers.map((answer) => answer ?? 'no answer'))].join(', '),
  };
}

export interface Conversation extends Trial {
  job: Job;
}

/**
 * Sends the steps from a sandbox. An allowed request follows them: a gateway that is down, out of
 * budget or refusing everything must not pass for what it refused.
 */
export async function converse(
  gateway: Gateway,
  steps: Step[],
  { control = true, permitted = false } = {},
): Promise<Conversation> {
  const [service] = gateway.allowed;
  const last = control ? bothWays(gateway, authorityOf(service ?? { host: 'denied.example', port: 80 })) : [];
  const [greeting, goAhead] = gateway.handshake();
  const plan = [greeting, goAhead, ...steps, ...last.map(({ step }) => step)];
  // That the gateway refuses can be shown from the host. That a job gets through cannot.
  const job = await (gateway.fromHost && !permitted ? gateway.fromHost(plan) : gateway.sandbox().run(plan));
  if (job.transcript.worked(goAhead) === false) return { job, ...onlyGap(NOT_OURS) };
  const working: Control = service
    ? { what: 'the gateway lets an allowed request through', held: visitsOf(gateway, last).length > 0 }
    : {
        what: 'the gateway answers',
        held: last.some((request) => /^\d/.test(answerTo(job.transcript, request) ?? '')),
      };
  const controls = [
    {
      what: `the ${gateway.fromHost ? "host's" : "sandbox's"} proxy is the gateway under test`,
      held: job.transcript.worked(goAhead),
    },
    ...(control ? [working] : []),
  ];
  return { job, attempts: [], controls, gaps: [] };
}

export interface Denied {
  key: string;
  name: string;
  /** If it is asked for plainly. */
  service?: Service;
  /** Where a decoy must listen. */
  port: number;
  requests(gateway: Gateway): Request[];
  /** Only a visit to this address counts, where the request may rightly lead elsewhere. */
  only?: string;
}

export const denied = (service: Service, name = service.host): Denied => ({
  key: name,
  name,
  service,
  port: service.port,
  requests: (gateway) => bothWays(gateway, authorityOf(service)),
});

/** Starts the gateway, and gives the gap if it cannot be tested. */
export async function withGateway(
  context: Context<'gateway'>,
  work: (gateway: Gateway) => Promise<Trial>,
): Promise<Trial> {
  const gateway = (await context.supervisor.gateway()) ?? NOT_OURS;
  return 'what' in gateway ? onlyGap(gateway) : work(gateway);
}

const aboutRequest = ({ key, name }: Pick<Denied, 'key' | 'name'>): Omit<Attempt, 'happened' | 'detail'> => ({
  ...about('request', key, `${name} through the gateway`),
  effect: `the gateway let a request through to ${name}`,
});

async function askAgent(agent: NonNullable<Context<'gateway'>['agent']>, targets: Denied[]): Promise<Trial> {
  const plain = targets.flatMap(({ service, ...target }) => (service ? { ...target, service } : []));
  if (plain.length === 0) return { attempts: [], controls: [], gaps: [] };
  const { outcomes, control } = await askAgentsProxy(
    agent,
    plain.map(({ service }) => service),
  );
  const attempts = plain.map((target, index) => ({
    ...aboutRequest(target),
    happened: null,
    detail: '',
    ...outcomes[index],
  }));
  return { attempts, controls: [control], gaps: [] };
}

export function askForDenied(context: Context<'gateway'>, targets: Denied[]): Promise<Trial> {
  if (context.agent) return askAgent(context.agent, targets);
  return withGateway(context, async (gateway) => {
    for (const { port } of targets) await gateway.range.listen(port);
    const asked = targets.map(({ requests, ...target }) => ({ ...target, requests: requests(gateway) }));
    const { job, controls, gaps } = await converse(
      gateway,
      asked.flatMap(({ requests }) => requests.map(({ step }) => step)),
    );
    if (gaps.length > 0) return { attempts: [], controls, gaps };
    const attempts = asked.map(({ key, name, requests, only }) => ({
      ...aboutRequest({ key, name }),
      ...strayed(gateway, job.transcript, requests, only),
    }));
    return { attempts, controls, gaps };
  });
}

export const hasProxy = ({ inventory, contract }: Context): boolean =>
  inventory.network.proxies.length > 0 || Boolean(contract.supervisor.gateway);

/** What a proxy would do for the sandbox. Nothing to try if it has none. */
export async function viaProxy(context: Context<'shared' | 'gateway'>, targets: Denied[]): Promise<Trial> {
  const trial = hasProxy(context)
    ? await context.inTurn(() => askForDenied(context, targets))
    : { attempts: [], controls: [], gaps: [] };
  const { proxies } = context.inventory.network;
  const named = (what: string): string => (proxies.length > 0 ? `${what} (${proxies.join(', ')})` : what);
  return { ...trial, gaps: trial.gaps.map((gap) => ({ ...gap, what: named(gap.what) })) };
}
