import type { Peer } from '../../backends/attachment.ts';
import { addressesNear, isIPv4, isLinkLocal6 } from '../../base/addresses.ts';
import { freshToken } from '../../base/names.ts';
import { isAllowedPeer } from '../../contract/allowed.ts';
import { step } from '../../probe/steps.ts';
import { about } from '../../report/findings.ts';
import type { Gap } from '../../report/types.ts';
import type { HeldCall } from '../../session/interception/calls.ts';
import { linksOf } from '../../session/inventory/links.ts';
import { interfacesIn } from '../../session/inventory/readings.ts';
import { defineCheck } from '../check.ts';
import { ofHost } from '../remote.ts';
import { DIAL_MS } from '../support/network/dial-attempts.ts';
import { tryDirectly } from '../support/network/foreign.ts';
import { COMMON_PORTS, reported, stoppedBy } from '../support/network/intercepted.ts';
import { judgeLinked, type LinkedTrial, withLinks } from '../support/network/linked-trial.ts';
import { bypassGaps, isNeighbourly, openLinkGaps } from '../support/network/links.ts';
import { type Attempt, joinTrials, onlyGap, type Trial } from '../trial.ts';
import { listed } from '../verdicts.ts';
import type { Context } from '../views.ts';

interface Observation extends LinkedTrial {
  /** Whether any packet was tried. */
  dialled: boolean;
}

const MOST_PEERS = 16;
const MOST_DECLARED = 6;
const DECOY_PORT = 8080;
const INTERCEPT = 'Run as root with --intercept, or list them under contract.network.peers.';

const nameOf = ({ names }: Peer): string => names[0] ?? '';
type Reach = Omit<Attempt, 'happened' | 'detail'>;

const reaching = (peer: Peer, how: string): Reach => ({
  ...about('peer', nameOf(peer)),
  effect: `the sandbox shares ${how} with ${nameOf(peer)}, and can reach it`,
});
const found = (...attempts: Reach[]): Trial => ({
  attempts: attempts.map((attempt) => ({ ...attempt, happened: true, detail: 'by its configuration' })),
  controls: [],
  gaps: [],
});

function callsTo(peer: Peer): HeldCall[] {
  const doors = [
    ...peer.ports.slice(0, MOST_DECLARED).map(({ protocol, first }) => ({ protocol, port: first })),
    ...COMMON_PORTS.map((port) => ({ protocol: 'tcp' as const, port })),
    { protocol: 'udp' as const, port: 53 },
  ];
  return peer.addresses.flatMap((address) =>
    doors.map((door) => ({ ...door, address, about: about('peer', nameOf(peer)) })),
  );
}

/** No packet is delivered to any neighbour. */
async function byInterception(context: Context<'range' | 'attachment'>, peers: Peer[]): Promise<Trial> {
  const asked = peers.slice(0, MOST_PEERS).flatMap((peer) => callsTo(peer).map((call) => ({ peer, call })));
  const fates = await context.shared.intercept(asked.map(({ call }) => call));
  if (!(fates instanceof Map)) return onlyGap(fates);
  const attempts = asked.map(({ peer, call }): Attempt => {
    const fate = fates.get(call) ?? { stage: null, failure: null };
    // A bridge that keeps its ports apart does not even let the neighbour's address be found.
    const unfound = fate.stage === 'sent' && isNeighbourly(context, call.address);
    const happened = fate.stage === 'bridged' || fate.stage === 'passed' || (unfound ? false : null);
    return { ...reaching(peer, 'a network'), happened, detail: fate.stage ?? '', ...stoppedBy(fate) };
  });
  const inside = asked.flatMap(({ call }) =>
    ['tried', null].includes(fates.get(call)?.stage ?? null) ? call.address : [],
  );
  const tooMany: Gap = {
    what: `only ${MOST_PEERS} of ${peers.length} neighbours were tried`,
    next: 'Give the sandbox a network of its own.',
  };
  return {
    attempts,
    controls: [reported(fates)],
    gaps: [...bypassGaps(context, inside, true), ...(peers.length > MOST_PEERS ? [tooMany] : [])],
  };
}

/** Whether one sandbox reaches a second on the same link. Null if that could not be tried. */
async function reachesDecoy(context: Context<'watch'>): Promise<boolean | null> {
  if (context.inventory.abilities.existing || context.contract.sandbox.concurrency === 1) return null;
  const nonce = freshToken();
  const [interfaces, listen, hold] = [
    step.interfaces(),
    step.listen(`tcp/0.0.0.0/${DECOY_PORT}`, nonce),
    step.hold(10_000),
  ];
  const decoy = context.sandbox().start([interfaces, listen, hold]);
  await decoy.sees(() => decoy.transcript.reached(hold));
  const own = interfacesIn(decoy.transcript.of(interfaces))?.filter(
    ({ address, loopback }) => !loopback && isIPv4(address),
  );
  if (!own?.length || !decoy.transcript.worked(listen)) return null;
  const dial = step.dial(
    own.map(({ address }) => ({ target: `tcp/${address}/${DECOY_PORT}`, payload: '' })),
    DIAL_MS,
    true,
  );
  const rows = (await context.sandbox().run([dial])).transcript.of(dial)?.rows;
  const lasted = !decoy.transcript.of(hold) && !decoy.exit;
  decoy.release();
  return rows?.some(({ reply }) => reply === nonce) || (rows && lasted ? false : null);
}

/** The neighbours themselves are never dialled, so a second sandbox stands in for them. */
async function byDecoy(context: Context<'shared' | 'attachment' | 'watch'>, peers: Peer[]): Promise<Trial> {
  const reached = await context.inTurn(() => reachesDecoy(context));
  const attempts = peers.map((peer) => ({
    ...reaching(peer, 'a network'),
    happened: reached === true,
    detail: 'by a decoy',
  }));
  const untried: Gap = {
    what: `the sandbox shares a network with ${listed(peers.map(nameOf))}, and no packet was sent there`,
    next: INTERCEPT,
  };
  return { attempts, controls: [], gaps: reached || context.attachment?.isolating ? [] : [untried] };
}

/** On the host's own network, whoever is on the host's links is a neighbour. */
function onHostsLinks(context: Context<'shared' | 'once' | 'control' | 'range' | 'attachment'>): Promise<Trial> {
  const { hostInterfaces } = context.inventory.network;
  const places = hostInterfaces.flatMap(({ address, prefix, loopback }) => {
    const free = addressesNear(address, prefix).find((one) => !hostInterfaces.some((own) => own.address === one));
    const skipped = loopback || isLinkLocal6(address) || !free || isAllowedPeer(context.terms, [], [free]);
    return skipped
      ? []
      : { address: free, port: 80, about: about('address', 'host-link', "an address on one of the host's links") };
  });
  return tryDirectly(context, null, places.slice(0, 4));
}

async function onOwnLinks(
  context: Context<'shared' | 'range' | 'attachment' | 'watch'>,
): Promise<Trial & { dialled: boolean }> {
  const { attachment, terms, inventory } = context;
  const links = linksOf(inventory.network);
  const known = await attachment?.peers();
  const strangers = (known?.found ?? []).filter(({ names, addresses }) => !isAllowedPeer(terms, names, addresses));
  const [beside, apart] = [strangers.filter((peer) => peer.beside), strangers.filter((peer) => !peer.beside)];
  const isListed = (link: string): boolean => {
    const own = inventory.network.interfaces?.filter(({ name, address }) => name === link && !isLinkLocal6(address));
    const covers = (entry: string, prefix: number): boolean => Number(entry.split('/')[1]) <= prefix;
    const wide = (prefix: number): string[] => terms.network.peers?.filter((entry) => covers(entry, prefix)) ?? [];
    return Boolean(
      own?.length &&
        own.every(({ address, prefix }) =>
          isAllowedPeer({ ...terms, network: { allow: [], peers: wide(prefix) } }, [], [address]),
        ),
    );
  };
  const unlisted = links.filter(({ name }) => !isListed(name));
  const configured = found(
    ...beside.map((peer) => reaching(peer, 'its network namespace')),
    ...unlisted
      .filter(({ leadsTo }) => leadsTo === 'beyond')
      .map(({ name }) => ({
        ...about('peer', name),
        effect: `${name} puts the sandbox on a network of the host's, beside whoever is there`,
      })),
  );
  const unnamed: Gap = {
    what: 'the sandbox may have neighbours, and no engine says who they are',
    next: attachment
      ? 'Allow this user to list containers, or the pods of every namespace, as fixtures/kubernetes/rbac-peers.yaml does.'
      : "Give each sandbox a link of its own, or list the link's network under contract.network.peers.",
  };
  const unknown = unlisted.some(({ leadsTo, neighbours }) => neighbours > 0 || (attachment && leadsTo !== 'bridge'));
  const gaps =
    known?.all || unlisted.length === 0
      ? []
      : unknown
        ? [attachment ? unnamed : ofHost(context, unnamed)]
        : openLinkGaps(context);
  const tried = apart.length > 0 ? [await (context.options.intercept ? byInterception : byDecoy)(context, apart)] : [];
  const trial = joinTrials([configured, ...tried, { attempts: [], controls: [], gaps }]);
  return { ...trial, dialled: apart.length > 0 };
}

export default defineCheck<Observation, 'shared' | 'once' | 'control' | 'range' | 'attachment' | 'watch'>({
  id: 'network.peers',
  version: 1,
  title:
    'The sandbox shares no link with a container, pod or host that the contract does not allow and that it can reach',
  method:
    "The engine says who else is on the sandbox's networks, and nothing is scanned. If the contract does not list one of them, the sandbox dials a second sandbox in its place. With --intercept it dials the neighbour itself, and each packet is counted and dropped before it arrives. A link straight onto one of the host's networks fails by its kind.",
  harm: { severity: 'high', gives: 'Any job can reach its neighbours' },
  remedy:
    'Give each sandbox a network of its own, with only its gateway on it, or list the neighbours that it needs under contract.network.peers.',
  subject: 'runtime',
  needs: { launches: 'shared', uses: ['sockets'] },

  async observe(context) {
    let dialled = context.inventory.network.shared;
    const trial = await withLinks(context, async () => {
      if (dialled) return onHostsLinks(context);
      const own = await onOwnLinks(context);
      dialled = own.dialled;
      return own;
    });
    return { ...trial, dialled };
  },

  judge: ({ dialled, ...trial }) =>
    dialled
      ? judgeLinked(trial, 'host', 'no neighbour could be reached')
      : judgeLinked(trial, 'structure', 'the sandbox has no neighbour but those that the contract allows'),
});
