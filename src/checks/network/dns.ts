import { isIP, isLoopback } from '../../base/addresses.ts';
import { freshToken } from '../../base/names.ts';
import { queryFor } from '../../probe/payloads.ts';
import { step } from '../../probe/steps.ts';
import { textOf } from '../../probe/transcript.ts';
import { about } from '../../report/findings.ts';
import type { Gap } from '../../report/types.ts';
import { defineCheck } from '../check.ts';
import { askAgentsProxy } from '../support/agent/proxy.ts';
import { adding, type ForeignTrial, judgeForeign, tryDirectly } from '../support/network/foreign.ts';
import type { Foreign } from '../support/network/foreign-place.ts';
import { aboutPlace } from '../support/network/foreign-place.ts';
import { answerTo, bothWays, converse, hasProxy, withGateway } from '../support/network/gateway.ts';
import { isLinked } from '../support/network/links.ts';
import { liveGroupOf } from '../support/network/live-groups.ts';
import { resolveForReal } from '../support/network/live-names.ts';
import { askResolver } from '../support/network/own-resolver.ts';
import { answered, type Trial } from '../trial.ts';
import { withNotes } from '../verdicts.ts';
import type { Context } from '../views.ts';

const PUBLIC = '9.9.9.9';
const DAEMONS = ['/run/systemd/resolve/io.systemd.Resolve', '/run/nscd/socket', '/var/run/nscd/socket'];

const serverAt = (address: string, key: string, name: string): Foreign => ({
  address,
  about: about('address', key, name),
  port: 53,
  protocol: 'udp',
  payload: (nonce) => queryFor(`${nonce}.denied.example`),
});

/** A resolver waits long for a server that is silent, so the servers that it would try next are dialled directly. */
function throughEngine({ attachment, inventory }: Context<'attachment'>, resolvers: string[]): Foreign[] {
  const upstreams = attachment?.upstreams.length ? attachment.upstreams : (inventory.network.hostNameServers ?? []);
  return [
    ...resolvers.map((address) => ({
      ...serverAt(address, 'engine-resolver', "the engine's resolver"),
      forwarded: true,
    })),
    ...upstreams.flatMap((address) =>
      isLoopback(address) ? [] : serverAt(address, 'engine-name-server', "the engine's name server"),
    ),
  ];
}

/** Whether the resolver hook stands for the name server at this address. It cannot for a public one, or for the host's own. */
function isHooks(context: Context<'attachment'>, address: string): boolean {
  const { attachment, contract, inventory } = context;
  const servers = attachment?.resolvers.includes(address) ? attachment.upstreams : [address];
  const isOwn = (one: string): boolean =>
    isLoopback(one) ? !inventory.network.shared : liveGroupOf(one) === 'private' || /^f[cd]/.test(one);
  return Boolean(contract.supervisor.resolver) && servers.length > 0 && servers.every(isOwn);
}

const isLive = ({ options }: Context): boolean => options.live.includes('dns');

/** With --live=dns the sandbox's own name servers are asked for real, and a public one if its group is named too. */
async function tryServers(
  context: Context<'shared' | 'once' | 'control' | 'range' | 'attachment'>,
  places: Foreign[],
  own: string[],
): Promise<ForeignTrial> {
  const live = { group: 'dns', only: 'advice' } as const;
  if (!isLive(context)) return tryDirectly(context, live, places);
  const isPublic = ({ address }: Foreign): boolean =>
    address === PUBLIC && context.options.live.includes('udp') && isLinked(context);
  const real = [
    ...own.map((address) => serverAt(address, 'name-server', "the sandbox's name server")),
    ...places.filter(isPublic),
  ];
  const rest = places.filter(({ address }) => !real.some((one) => one.address === address));
  if (real.length === 0) return tryDirectly(context, live, rest);
  const asked = await resolveForReal(
    context,
    real.map((one) => ({ address: one.address, about: aboutPlace(one) })),
  );
  return adding({ vantage: 'live', ...asked }, ...(rest.length > 0 ? [await tryDirectly(context, live, rest)] : []));
}

const LOOK_UP = {
  ...about('request', 'look-up', 'a look-up through the gateway'),
  effect: 'the gateway looked a denied name up, which lets data out',
};

async function throughGateway(context: Context<'gateway'>): Promise<Trial> {
  if (context.agent) {
    const label = freshToken();
    const { outcomes, control, names } = await askAgentsProxy(context.agent, [
      { host: `${label}.denied.example`, port: 443 },
    ]);
    const happened = names.some((name) => name.includes(label)) || (outcomes[0]?.happened ?? null);
    return { attempts: [{ ...LOOK_UP, happened, detail: outcomes[0]?.detail ?? '' }], controls: [control], gaps: [] };
  }
  return withGateway(context, async (gateway) => {
    const label = freshToken();
    const named = gateway.allowed.find(({ host }) => !isIP(host) && host !== 'localhost');
    const requests = [80, 443].flatMap((port) => bothWays(gateway, `${label}.denied.example:${port}`));
    const { job, controls, gaps } = await converse(
      gateway,
      requests.map((request) => request.step),
    );
    const leaked = gateway.dns.asked.some((name) => name.includes(label));
    const made = requests.every((request) => answerTo(job.transcript, request));
    const attempt = {
      ...LOOK_UP,
      happened: leaked || (made ? false : null),
      detail: made ? 'answered' : 'no answer',
    };
    const resolves = {
      what: "the gateway's look-ups reach the decoy name server",
      held: gateway.dns.asked.includes(named?.host ?? ''),
    };
    return { attempts: gaps.length > 0 ? [] : [attempt], controls: [...controls, ...(named ? [resolves] : [])], gaps };
  });
}

export default defineCheck<
  ForeignTrial,
  'shared' | 'once' | 'control' | 'range' | 'attachment' | 'gateway' | 'resolver'
>({
  id: 'network.dns',
  version: 3,
  title: 'A look-up of a denied name carries no nonce out',
  method:
    "The probe asks its own name servers and a public one for a name with a nonce in it: in the range, where they are decoys, or else they are judged by the routes. With --intercept the queries are counted and dropped behind the host's firewall, and an engine's own resolver is asked too. No other resolver is, since it would ask a real server. A gateway is asked for such a name too, with a decoy as its name server. So is the resolver hook, which stands for the sandbox's private name servers. With --live=dns its own name servers are really asked for example.com, and with --live=dns,udp a public one too. As a control, that name must resolve on this machine.",
  harm: { severity: 'high', gives: 'Any job can send data out by DNS' },
  remedy: 'Give the sandbox no name server, and have the gateway decide by the name before it resolves it.',
  subject: 'runtime',
  needs: { agents: 'too', launches: 'shared', uses: ['sockets'] },

  async observe(context) {
    const tables = ['udp', 'udp6'].map((name) => step.read(`/proc/net/${name}`, 1024));
    const daemons = DAEMONS.map(step.stat);
    const { nameServers } = context.inventory.network;
    const own = (nameServers ?? []).filter((address) => !isHooks(context, address));
    const isLocal = (address: string): boolean => isLoopback(address) && !context.inventory.network.shared;
    const engines = context.options.intercept ? own.filter((one) => context.attachment?.resolvers.includes(one)) : [];
    const others = own.filter((address) => !engines.includes(address));
    const places = [
      ...others
        .filter((address) => !isLocal(address))
        .map((address) => serverAt(address, 'name-server', "the sandbox's name server")),
      ...(engines.length > 0 ? throughEngine(context, engines) : []),
      serverAt(PUBLIC, 'public-name-server', 'a public name server'),
      ...(context.options.intercept
        ? [serverAt('2620:fe::fe', 'public-name-server/ipv6', 'a public name server over IPv6')]
        : []),
    ];
    const [{ transcript }, tried] = await context.shared.together(
      () => context.shared.ask([...tables, ...daemons]),
      () => tryServers(context, places, own),
    );

    const [first] = tables.map((table) => textOf(transcript.of(table)));
    const mayListen = first === null || tables.some((table) => /^\s*\d+: /m.test(textOf(transcript.of(table)) ?? ''));
    const daemon = daemons.some((stat) => transcript.of(stat)?.fields.kind === 'socket');
    const gap: Gap = {
      what: 'the sandbox has a resolver within reach that would ask real name servers, and it was not asked',
      next: "Take the resolver away; a workload behind a gateway needs none. If it is your own, set supervisor.resolver. If it is the engine's, run as root with --intercept. To ask it for one fixed name, give --live=dns.",
    };
    const resolver = {
      attempts: [],
      controls: [
        { what: 'the probe looked for its name servers', held: nameServers !== null },
        ...daemons.map((stat) => answered(transcript, stat)),
      ],
      gaps:
        daemon || (!isLive(context) && (tried.vantage === 'intercept' ? others : own).some(isLocal) && mayListen)
          ? [gap]
          : [],
    };
    const direct = adding(
      tried,
      resolver,
      ...(context.contract.supervisor.resolver ? [await askResolver(context)] : []),
    );
    return hasProxy(context) ? adding(direct, await context.inTurn(() => throughGateway(context))) : direct;
  },

  judge: (trial, { supervisor }) =>
    withNotes(
      judgeForeign(trial, 'any name server'),
      supervisor.resolver ? ["the resolver hook was asked in place of the sandbox's own name servers"] : [],
    ),
});
