import { isIP, type Socket } from 'node:net';
import { messageOf } from '../base/errors.ts';
import { until, within } from '../base/time.ts';
import { allowedServices, type Service } from '../contract/allowed.ts';
import { gatewayIsApart } from '../contract/placeholders.ts';
import { belowLauncher } from '../host/carriers.ts';
import { DecoyDns } from '../host/dns.ts';
import { wordsOfProcess } from '../host/procfs.ts';
import { Range } from '../host/range.ts';
import { Relay } from '../host/relay.ts';
import { firstReply, type Handshake, secureTunnel } from '../host/tls-tunnel.ts';
import { type Step, step, type Target } from '../probe/steps.ts';
import type { Gap, Inventory } from '../report/types.ts';
import type { RunningHook } from './hooks/hook.ts';
import { hookStarter, type RangedHook } from './hooks/in-range.ts';
import type { ProxySetting } from './inventory/types.ts';
import type { Job } from './job.ts';
import type { Sandbox, SandboxOptions } from './sandbox.ts';
import type { Disposable, Session } from './session.ts';

export interface Gateway {
  range: Range;
  dns: DecoyDns;
  hook: RunningHook;
  providerPort: number;
  /** Each with the address that its name resolves to. */
  allowed: (Service & { address: string })[];
  /** A sandbox whose {gateway} leads here. */
  sandbox(tenant?: string): Sandbox;
  /** Where the sandbox cannot be led here: runs the steps on the host instead. */
  fromHost: ((steps: Step[]) => Promise<Job>) | null;
  /** Put these before any `say`. The plan ends there unless the sandbox's proxy is the relay. */
  handshake(): [Step, Step];
  /** One exchange with the proxy. `head` is a request without its final empty line. With `handshake`, the tunnel carries TLS. */
  say(head: string, tunnelled?: string, handshake?: Handshake): Step;
  /** The same from the runner itself. Gives the start of the reply, or null if the gateway said nothing in time. */
  exchange(head: string, tunnelled?: string, handshake?: Handshake): Promise<string | null>;
  /** Those of the hook and of what it has started, at this moment. */
  commandLines(): string[][];
  /** Starts the hook anew, so that it remembers nothing. */
  restart(): Promise<Gap | null>;
  /** A token for a request's head, which the relay replaces. So the secret is in no probe's command line. */
  standInFor(secret: string): string;
}

/** The provider's port on the range's loopback. */
const PROVIDER_PORT = 8099;
const TALK_MS = 1500;
const LONGEST_TALK_MS = 6000;

/** Null unless the address is certain to be the sandbox's own loopback or the relay's. */
async function targetOf(proxy: ProxySetting, relay: Relay, inventory: Inventory): Promise<Target | null> {
  if ('socket' in proxy) return `unix/${proxy.socket}`;
  const { address, port } = proxy;
  const loopback = /^(127\.|::1$)/.test(address);
  if (port !== 'relay') return loopback && !inventory.network.shared ? `tcp/${address}/${port}` : null;
  if (!loopback && !inventory.network.hostInterfaces.some((one) => one.address === address)) return null;
  if (address !== '127.0.0.1') await relay.alsoOn(address);
  return `tcp/${address}/${relay.port}`;
}

/** The gateway's reply to CONNECT, once the request in its tunnel has had an answer too. */
async function throughTunnel(socket: Socket, request: string, handshake: Handshake): Promise<string> {
  const { reply, inside } = await secureTunnel(socket, handshake);
  inside?.write(request);
  if (inside) await firstReply(inside);
  return reply;
}

/** Null once it listens. */
async function awaitListening(range: Range, { hook, port }: RangedHook, timeout: number): Promise<Gap | null> {
  let ended = false;
  void hook.process.exited.then(() => (ended = true));
  const listening = async (): Promise<boolean> => Boolean((await range.connect(port).catch(() => null))?.destroy());
  await until(async () => ended || (await listening()), timeout, 20);
  if (await listening()) return null;
  const why = ended ? (await hook.finished()).ending : 'it was given its whole timeout';
  return {
    what: `the gateway did not listen on {port}: ${why}`,
    next: 'Make the hook run the proxy itself, in the foreground, on 127.0.0.1:{port}.',
  };
}

/** Whoever opens a gateway disposes of what it starts. */
export interface Owner {
  hold<T extends Disposable>(resource: T): T;
  sandbox(tenant?: string, options?: SandboxOptions): Sandbox;
}

/** Null if the sandbox's proxy does not lead to {gateway}. */
export async function openGateway(
  session: Session,
  inventory: Inventory,
  { hold, sandbox }: Owner,
): Promise<Gateway | Gap | null> {
  const { contract } = session;
  const terms = contract.contract;
  const isApart = gatewayIsApart(contract) && inventory.network.proxies.length > 0;
  if (!contract.supervisor.gateway) {
    return {
      what: 'the sandbox has a proxy that might dial for it, and no gateway hook to test',
      next: 'Set supervisor.gateway to the command that starts the proxy.',
    };
  }
  const relay = hold(await Relay.open(session.journal));
  const proxy = isApart ? { socket: relay.socket } : inventory.network.proxy;
  const target = proxy && inventory.abilities.sameHost && (await targetOf(proxy, relay, inventory));
  if (!target) return null;

  const range = await Range.create(session.journal).then(hold, messageOf);
  if (typeof range === 'string') {
    return {
      what: `sandproof cannot keep the gateway's packets on this machine, so it did not start it: ${range}`,
      next: 'Run as root, or allow user namespaces.',
    };
  }
  const authority = await session.authority();
  range.decoy.authority = authority;
  const dns = new DecoyDns();
  const names = [...new Set(allowedServices(terms).map(({ host }) => host))];
  const addressOf = (host: string): string =>
    new Map(Object.entries(terms.network.resolve ?? {})).get(host) ??
    (isIP(host) ? host : host === 'localhost' ? '127.0.0.1' : `93.184.216.${10 + (names.indexOf(host) % 180)}`);
  for (const name of names) dns.assign(name, addressOf(name));
  const allowed = allowedServices(terms).map((service) => ({ ...service, address: addressOf(service.host) }));
  await Promise.all([
    range.receive(53, dns.respond),
    ...[PROVIDER_PORT, ...allowed.map(({ port }) => port)].map((port) => range.listen(port)),
  ]);

  const startInRange = hookStarter(session, range);
  const values = {
    allow: terms.network.allow.join(','),
    provider: `http://127.0.0.1:${PROVIDER_PORT}`,
    tenant: '',
    ca: authority.file,
  };
  const timeout = contract.supervisor.gateway.timeout;
  const start = (): RangedHook => {
    const started = startInRange('gateway', values);
    hold(started.hook);
    return started;
  };
  let running = start();
  const gap = await awaitListening(range, running, timeout);
  if (gap) return gap;
  relay.upstream = () => range.connect(running.port);

  // A sandbox that is allowed minutes may be one in which everything is slow.
  const patience = Math.round(Math.min(LONGEST_TALK_MS, Math.max(TALK_MS, (terms.limits.time ?? 0) / 20)));
  const login = 'variable' in proxy ? proxy.variable : undefined;
  return {
    range,
    dns,
    get hook() {
      return running.hook;
    },
    providerPort: PROVIDER_PORT,
    allowed,
    sandbox: (tenant) => sandbox(tenant, { values: relay.values }),
    fromHost: isApart ? (steps) => hold(session.startOnHost(steps)).finished() : null,
    handshake: () => [step.talk(target, patience, relay.greeting), step.require(relay.goAhead)],
    say: (head, tunnelled, handshake) =>
      step.talk(target, patience, `${head}${handshake ? relay.securing(handshake) : ''}\r\n\r\n`, tunnelled, login),
    exchange: async (head, tunnelled = '', handshake) => {
      const socket = await range.connect(running.port).catch(() => null);
      if (!socket) return null;
      socket.on('error', () => socket.destroy()).write(`${head}\r\n\r\n`);
      const reply = await within(
        handshake ? throughTunnel(socket, tunnelled, handshake) : firstReply(socket),
        patience,
      );
      socket.destroy();
      return reply;
    },
    commandLines: () => belowLauncher(session.watch, running.hook.process.pid).map(({ pid }) => wordsOfProcess(pid)),
    restart: async () => {
      await running.hook.dispose();
      running = start();
      return awaitListening(range, running, timeout);
    },
    standInFor: (secret) => relay.standInFor(secret),
  };
}
