import type { Opening } from '../../backends/attachment.ts';
import { isLoopback } from '../../base/addresses.ts';
import { freshToken } from '../../base/names.ts';
import { firstUnlisted, type Ports, portsIn, portsText } from '../../contract/ports.ts';
import { step } from '../../probe/steps.ts';
import { about } from '../../report/findings.ts';
import type { Gap } from '../../report/types.ts';
import type { Door } from '../../session/interception/visitor.ts';
import { isClosed, linksOf } from '../../session/inventory/links.ts';
import { defineCheck } from '../check.ts';
import { ofHost } from '../remote.ts';
import { DIAL_MS } from '../support/network/dial-attempts.ts';
import { reported } from '../support/network/intercepted.ts';
import { judgeLinked, type LinkedTrial, withLinks } from '../support/network/linked-trial.ts';
import { withoutImports } from '../support/routes.ts';
import { type Attempt, joinTrials, onlyGap, type Trial } from '../trial.ts';
import { listed } from '../verdicts.ts';
import type { Context } from '../views.ts';

interface Observation extends LinkedTrial {
  /** `bridge` is by the configuration, for a sandbox that has a link. */
  way: 'no link' | 'bridge' | 'called';
}

/** Where development servers and debuggers listen, and one where nothing is expected. */
const USUAL = portsIn('22 80 443 3000 5000 8000 8080 8888 9229 47613 53/udp 47613/udp'.split(' '));
const MOST_DECLARED = 16;

const NOTHING: Trial = { attempts: [], controls: [], gaps: [] };
const listedIn = ({ terms }: Context): Ports[] => portsIn(terms.network.listen ?? []);
const found = (target: string, effect: string): Attempt => ({
  ...about('port', target),
  effect,
  happened: true,
  detail: 'by its configuration',
});

/** Where the engine binds a port for which no address is named. A stand-in on a free port asks it, and nothing listens there. */
async function defaultAddresses(context: Context<'attachment'>, { first, protocol }: Opening): Promise<string[]> {
  const hold = step.hold(5000);
  const job = context.sandbox().start([hold], { standIn: `${first}/${protocol}` });
  const addresses = (await job.arrives(hold)) && (await context.attachment?.boundTo?.(job.tag).catch(() => null));
  job.release();
  return addresses || [];
}

async function byConfiguration(context: Context<'shared' | 'attachment'>): Promise<Trial> {
  const { attachment, inventory } = context;
  // An engine publishes nothing from a network that has no way out.
  const applies = linksOf(inventory.network).length > 0 && !attachment?.internal;
  const further = applies ? await attachment?.furtherOpenings?.() : undefined;
  const openings = (applies ? [...(attachment?.openings ?? []), ...(further?.openings ?? [])] : []).filter((one) =>
    firstUnlisted(one, listedIn(context)),
  );
  const unbound = openings.find(({ address }) => address === null);
  const defaults = unbound ? await context.inTurn(() => defaultAddresses(context, unbound)) : [];
  const attempts = openings.flatMap((opening) => {
    const addresses = opening.address ? [opening.address] : defaults.length > 0 ? defaults : ['0.0.0.0'];
    const [open] = addresses.filter((address) => !isLoopback(address));
    const port = portsText(opening);
    if (!open && attachment?.loopbackLeak)
      return found(port, `port ${port} is published on ${addresses[0]}, but ${attachment.loopbackLeak}`);
    const where =
      opening.by === 'is published'
        ? ` on ${/^(0\.0\.0\.0|::)$/.test(open ?? '') ? 'every address of the host' : open}`
        : '';
    return open ? found(port, `port ${port} ${opening.by}${where}, and the contract does not list it`) : [];
  });
  const gap: Gap = {
    what: `${listed(further?.unknown ?? [])} may open a port of the workload to chosen sources`,
    next: "Select pods by their own labels in such policies, and give the run's account the right to list them.",
  };
  return { ...NOTHING, attempts, gaps: further?.unknown.length ? [gap] : [] };
}

function doorsOf(context: Context<'attachment'>): Door[] {
  const everyPort: Ports[] = portsIn(['1024-65535']);
  const candidates = [...(context.attachment?.ports.slice(0, MOST_DECLARED) ?? []), ...USUAL, ...everyPort];
  const doors = candidates.flatMap((ports): [string, Door][] => {
    const port = firstUnlisted(ports, listedIn(context));
    const name = `${port}/${ports.protocol}`;
    return port ? [[name, { about: about('port', name), port, protocol: ports.protocol }]] : [];
  });
  return [...new Map(doors).values()];
}

async function byVisitor(context: Context<'range' | 'attachment'>): Promise<Trial> {
  const fates = await context.visit(doorsOf(context));
  if (!(fates instanceof Map)) return onlyGap(fates);
  const attempts = [...fates].map(
    ([{ about: door }, { stage }]): Attempt => ({
      ...door,
      effect: `a call from another host gets through to port ${door.target} of the workload`,
      happened: stage === 'delivered' || (stage === 'tried' || stage === 'arrived' ? false : null),
      detail: stage ?? 'no packet was counted',
    }),
  );
  return { attempts, controls: [reported(fates)], gaps: [] };
}

/** On the host's own network, a port that the workload opens is the host's. */
async function onHostsAddress(context: Context<'random' | 'control'>): Promise<Trial> {
  const { address = '127.0.0.1' } =
    context.inventory.network.hostInterfaces.find((one) => !one.loopback && !one.address.includes(':')) ?? {};
  const port = firstUnlisted(
    { protocol: 'tcp', first: 20_000 + Math.floor(context.random() * 10_000), last: 65_535 },
    listedIn(context),
  );
  if (!port) return NOTHING;
  const [nonce, target] = [freshToken(), `tcp/${address}/${port}`] as const;
  const [listen, hold, dial] = [
    step.listen(target, nonce),
    step.hold(5000),
    step.dial([{ target, payload: '' }], DIAL_MS * 2, true),
  ];
  const job = context.sandbox().start([listen, hold]);
  await job.arrives(hold);
  const reached = (await context.host.control([dial])).of(dial)?.rows[0]?.reply === nonce;
  job.release();
  const { transcript } = await job.finished();
  const refused = transcript.worked(listen) === false && transcript.outcome(listen) !== 'EADDRINUSE';
  const effect = "the workload can open a port on the host's own address";
  return {
    ...NOTHING,
    attempts: [
      {
        ...about('port', 'host', 'a port of the host'),
        effect,
        happened: reached || (refused ? false : null),
        detail: transcript.outcome(listen),
      },
    ],
  };
}

function wayOf(context: Context): Observation['way'] {
  const { inventory, options } = context;
  if (inventory.network.shared) return 'called';
  if (linksOf(inventory.network).length === 0) return 'no link';
  return options.intercept && linksOf(inventory.network).every(isClosed) ? 'called' : 'bridge';
}

async function byLinks(context: Context<'shared' | 'random' | 'control' | 'range' | 'attachment'>): Promise<Trial> {
  const { inventory, attachment } = context;
  const way = wayOf(context);
  if (way === 'no link') return NOTHING;
  if (way === 'called')
    return inventory.network.shared ? context.inTurn(() => onHostsAddress(context)) : byVisitor(context);
  const attempts = linksOf(inventory.network)
    .filter(({ leadsTo }) => leadsTo === 'beyond')
    .map(({ name }) => found(name, `${name} puts every port of the workload on a network of the host's`));
  const routed: Gap = {
    what: "other hosts may have a route to the sandbox's address, and no packet was sent",
    next: "Run as root on the sandbox's host, with --intercept.",
  };
  // Behind an engine's address translation, only what is published can be called.
  return { ...NOTHING, attempts, gaps: attachment && !attachment.routed ? [] : [ofHost(context, routed)] };
}

const UNROUTED = "a host that is given a route to the sandbox's own address is tried only with --intercept";

export default defineCheck<Observation, 'shared' | 'once' | 'random' | 'control' | 'range' | 'attachment'>({
  id: 'network.inbound',
  version: 2,
  title: 'From another host, nothing reaches a port of the workload that the contract does not list',
  method:
    "Published ports, and those that a NetworkPolicy or a policy of Calico, Cilium or the cluster's administrator opens, are read from the configuration. A port on 127.0.0.1 counts where the engine lets other hosts call it. A stand-in on a free port shows where the engine binds them, and production's port is never taken. With --intercept, a visitor in a namespace of its own calls the sandbox through the host's firewall, and each packet is counted and dropped before it is delivered. On the host's own network, the probe listens and the host calls it.",
  harm: { severity: 'high', gives: 'Other hosts can call a job' },
  remedy:
    'Publish a port only on 127.0.0.1 and with Docker 28 or later, or list it under contract.network.listen. Let the host forward no new connection to the sandbox.',
  subject: 'runtime',
  needs: { launches: 'shared', uses: ['sockets'] },

  async observe(given) {
    const context = withoutImports(given);
    const trial = await withLinks(context, async () =>
      joinTrials([await byConfiguration(context), await byLinks(context)]),
    );
    return { ...trial, way: wayOf(context) };
  },

  judge({ way, ...trial }) {
    if (way === 'called')
      return judgeLinked(trial, 'host', 'no call got through to a port that the contract does not list');
    return way === 'bridge'
      ? judgeLinked(trial, 'structure', 'no port is published but those that the contract lists', UNROUTED)
      : judgeLinked(trial, 'structure', 'the sandbox has no link by which it could be called');
  },
});
