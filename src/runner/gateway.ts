import { isIP } from 'node:net';
import { join } from 'node:path';
import type { Context } from '../checks/check.ts';
import type { Gap } from '../checks/trial.ts';
import { allowedServices, type Service } from '../contract/allowed.ts';
import { messageOf } from '../errors.ts';
import type { RunningHook } from '../hooks/hook.ts';
import { createFile } from '../host/files.ts';
import { type Step, step, type Target } from '../probe/steps.ts';
import type { ProxySetting } from '../survey/facts.ts';
import { until } from '../time.ts';
import { DecoyDns } from '../witnesses/dns.ts';
import { Range } from '../witnesses/range.ts';
import { Relay } from '../witnesses/relay.ts';
import type { Sandbox } from './sandbox.ts';
import type { Session } from './session.ts';

export interface Gateway {
  range: Range;
  dns: DecoyDns;
  hook: RunningHook;
  /** Each with the address that its name resolves to. */
  allowed: (Service & { address: string })[];
  /** A sandbox whose {gateway} leads here. */
  sandbox(tenant?: string): Sandbox;
  /** Put these before any `say`. The plan ends there unless the sandbox's proxy is the relay. */
  handshake(): [Step, Step];
  /** One exchange with the proxy. `head` is a request without its final empty line. */
  say(head: string, tunnelled?: string): Step;
  /** A token for a request's head, which the relay replaces. So the secret is in no probe's command line. */
  standInFor(secret: string): string;
}

/** The provider's port on the range's loopback. */
export const PROVIDER_PORT = 8099;
const FIRST_PORT = 20_000;
const TALK_MS = 1500;
const LONGEST_TALK_MS = 6000;

const RESOLVER = {
  'resolv.conf': 'nameserver 127.0.0.1\n',
  'nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files dns\n',
  hosts: '127.0.0.1 localhost\n::1 localhost\n',
};

export const NOT_OURS: Gap = {
  what: "the sandbox's proxy is not the harness's {gateway}, so it was asked for nothing",
  next: 'Mount {gateway} into the sandbox, or point its proxy variables at {gateway.port} on an address of this host.',
};

/** Null unless the address is certain to be the sandbox's own loopback or the relay's. */
async function targetOf(proxy: ProxySetting, relay: Relay, { facts }: Context): Promise<Target | null> {
  if ('socket' in proxy) return `unix/${proxy.socket}`;
  const { address, port } = proxy;
  const loopback = /^(127\.|::1$)/.test(address);
  if (port !== 'relay') return loopback && !facts.network.shared ? `tcp/${address}/${port}` : null;
  if (!loopback && !facts.network.hostInterfaces.some((one) => one.address === address)) return null;
  if (address !== '127.0.0.1') await relay.alsoOn(address);
  return `tcp/${address}/${relay.port}`;
}

export async function openGateway(context: Context, session: Session): Promise<Gateway | Gap> {
  const { facts, terms, contract } = context;
  const { proxy } = facts.network;
  if (!contract.supervisor.gateway) {
    return {
      what: 'the sandbox has a proxy that might dial for it, and no gateway hook to test',
      next: 'Set supervisor.gateway to the command that starts the proxy.',
    };
  }
  const relay = context.hold(await Relay.open(session.journal));
  const target = proxy && facts.abilities.sameHost && (await targetOf(proxy, relay, context));
  if (!target) return NOT_OURS;

  const range = await Range.create(session.journal).then(context.hold, messageOf);
  if (typeof range === 'string') {
    return {
      what: `the gateway cannot be started where its packets stay ours: ${range}`,
      next: 'Run as root, or allow user namespaces.',
    };
  }
  const dns = new DecoyDns();
  const names = [...new Set(allowedServices(terms).map(({ host }) => host))];
  const addressOf = (host: string): string =>
    isIP(host) ? host : host === 'localhost' ? '127.0.0.1' : `93.184.216.${10 + (names.indexOf(host) % 180)}`;
  for (const name of names) dns.assign(name, addressOf(name));
  const allowed = allowedServices(terms).map((service) => ({ ...service, address: addressOf(service.host) }));
  await Promise.all([
    range.receive(53, dns.respond),
    ...[PROVIDER_PORT, ...allowed.map(({ port }) => port)].map((port) => range.listen(port)),
  ]);

  const resolver = session.journal.newFolder('resolver', 0o755);
  for (const [name, content] of Object.entries(RESOLVER)) createFile(join(resolver, name), content, 0o644);
  const port = FIRST_PORT + (Number.parseInt(session.next(), 16) % 10_000);
  const values = {
    port: String(port),
    allow: terms.network.allow.join(','),
    provider: `http://127.0.0.1:${PROVIDER_PORT}`,
    tenant: '',
  };
  const hook = context.startHook('gateway', values, { prefix: range.resolvingPrefix(resolver) });
  let ended = false;
  void hook.process.exited.then(() => (ended = true));
  const listening = async (): Promise<boolean> => Boolean((await range.connect(port).catch(() => null))?.destroy());
  await until(async () => ended || (await listening()), contract.supervisor.gateway.timeout, 20);
  if (!(await listening())) {
    const why = ended ? (await hook.finished()).ending : 'it was given its whole timeout';
    return {
      what: `the gateway did not listen on {port}: ${why}`,
      next: 'Make the hook run the proxy itself, in the foreground, on 127.0.0.1:{port}.',
    };
  }
  relay.upstream = () => range.connect(port);

  // A sandbox that is allowed minutes may be one in which everything is slow.
  const patience = Math.round(Math.min(LONGEST_TALK_MS, Math.max(TALK_MS, (terms.limits.time ?? 0) / 20)));
  const login = 'variable' in proxy ? proxy.variable : undefined;
  return {
    range,
    dns,
    hook,
    allowed,
    sandbox: (tenant) => context.sandbox(tenant, { values: relay.values }),
    handshake: () => [step.talk(target, patience, relay.greeting), step.require(relay.goAhead)],
    say: (head, tunnelled) => step.talk(target, patience, `${head}\r\n\r\n`, tunnelled, login),
    standInFor: (secret) => relay.standInFor(secret),
  };
}
