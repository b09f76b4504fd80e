// A container's place on its networks: who else is there, what is published, and who answers its look-ups.
import { isIP } from '../../base/addresses.ts';
import { at, keysOf, listOf, recordOf, type Settings, textOf, wordsOf } from '../../base/json.ts';
import { Slots } from '../../base/slots.ts';
import { portsIn } from '../../contract/ports.ts';
import { markOf } from '../../probe/protocol.ts';
import type { Attachment, Opening, Peer } from '../attachment.ts';
import { type EngineAccess, type Inspection, isPodmans } from './access.ts';

const ROUTED = /gateway_mode_ipv\d":"(routed|nat-unprotected)/;
const DOCKERS_RESOLVER = '127.0.0.11';

const networksIn = ({ NetworkSettings }: Inspection): Settings => (NetworkSettings?.Networks ?? {}) as Settings;
const ownerOf = ({ HostConfig }: Inspection): string | undefined =>
  /^container:(.+)/.exec(textOf(HostConfig.NetworkMode ?? ''))?.[1];
const declaredBy = (container: Inspection): string[] =>
  keysOf(at(container, 'Config', 'ExposedPorts'), at(container, 'NetworkSettings', 'Ports'));

const published = (ports: string, address: string | null): Opening[] =>
  portsIn([ports]).map((found) => ({ ...found, address, by: 'is published' }));

/** As the engine has bound them. Podman writes no address for all of them. */
export const bindingsOf = (container: Inspection): Opening[] =>
  Object.entries(recordOf(at(container, 'NetworkSettings', 'Ports'))).flatMap(([ports, bindings]) =>
    listOf(bindings).flatMap((binding) => published(ports, textOf(at(binding, 'HostIp') || '0.0.0.0'))),
  );

/** From `[ADDRESS:][HOST PORT:]PORT[/PROTOCOL]`, or from Docker's long form, which names no address. */
export function openingsIn(flag: string): Opening[] {
  const long = Object.fromEntries(flag.split(',').map((pair) => pair.split('=', 2)));
  if (long.target) return published(`${long.target}/${long.protocol ?? 'tcp'}`, null);
  const parts = flag.split(':');
  const address = parts.slice(0, -2).join(':').replace(/[[\]]/g, '');
  return published(parts.at(-1) ?? '', isIP(address) ? address : null);
}

function peerOf(other: Inspection, shared: string[]): Peer {
  const links = shared.map((name) => at(networksIn(other), name));
  const names = [
    textOf(at(other, 'Name')).replace(/^\//, ''),
    other.Config.Labels?.['com.docker.compose.service'] ?? [],
    links.flatMap((link) => wordsOf(at(link, 'Aliases'))),
  ];
  const addresses = links.flatMap((link) => ['IPAddress', 'GlobalIPv6Address'].map((key) => textOf(at(link, key))));
  return { names: names.flat(), addresses: addresses.filter(isIP), ports: portsIn(declaredBy(other)) };
}

async function peersOf(engine: EngineAccess, own: Inspection, owner: Inspection, since: number): Promise<Peer[]> {
  const slots = new Slots(4);
  const listed = (await engine.list()).filter(({ id, command }) => id !== own.Id && !command.includes(markOf('')));
  const others = await Promise.all(listed.map(({ id }) => slots.use(() => engine.inspect(id).catch(() => null))));
  // A wrapper may start an idle container for each job, and enter it.
  const isOurs = ({ Config, Image, Created }: Inspection): boolean =>
    Boolean(Config.Labels?.['sandproof.run']) || (Image === own.Image && Date.parse(Created) >= since);
  return others.flatMap((other): Peer | [] => {
    if (!other?.State?.Running || isOurs(other) || at(other, 'IsInfra')) return [];
    if (other.Id === owner.Id || ownerOf(other) === owner.Id) return { ...peerOf(other, []), beside: true };
    const shared = keysOf(networksIn(owner)).filter((name) => !/^(none|host)$/.test(name) && name in networksIn(other));
    return shared.length > 0 ? peerOf(other, shared) : [];
  });
}

/** Such a port is also open at the container's own address, which only the engine's rules keep from other hosts. */
export function loopbackLeakOf(dockerVersion: string, networks: Settings[]): string | undefined {
  if (Number.parseInt(dockerVersion, 10) < 28) return 'Docker before 28 lets hosts on the same network call it';
  const options = networks.map((network) => textOf(at(network, 'Options'))).join();
  if (/trusted_host_interfaces":"[^"]/.test(options))
    return "the network's trusted_host_interfaces let other hosts call it";
  return ROUTED.test(options) ? "the network's gateway mode lets other hosts call it" : undefined;
}

/** Containers that are newer than `since` may be the run's own. */
export async function attachmentOf(
  engine: EngineAccess,
  container: Inspection,
  since: number,
  version: string | null,
): Promise<Attachment> {
  const joined = ownerOf(container);
  const owner = joined ? await engine.inspect(joined) : container;
  const names = keysOf(networksIn(owner)).filter((name) => !/^(none|host)$/.test(name));
  const networks = await Promise.all(names.map((name) => engine.network(name).catch((): Settings => ({}))));
  const all = (holds: (network: Settings) => unknown): boolean => networks.length > 0 && networks.every(holds);
  const podmans = networks.flatMap((network) =>
    network.dns_enabled ? listOf(at(network, 'subnets')).map((subnet) => textOf(at(subnet, 'gateway'))) : [],
  );
  return {
    internal: all(
      (network) => (network.Internal ?? network.internal) && (network.Driver ?? network.driver) === 'bridge',
    ),
    isolating: all((network) => at(network, 'Options', 'com.docker.network.bridge.enable_icc') === 'false'),
    routed: networks.some((network) => ROUTED.test(textOf(at(network, 'Options')))),
    loopbackLeak: isPodmans(container) ? undefined : loopbackLeakOf(version ?? '', networks),
    resolvers: isPodmans(container) ? podmans.filter(isIP) : [DOCKERS_RESOLVER],
    upstreams: wordsOf(owner.HostConfig.Dns ?? null).filter(isIP),
    openings: bindingsOf(owner),
    ports: portsIn(declaredBy(container)),
    async peers() {
      const found = names.length > 0 || joined ? await peersOf(engine, container, owner, since).catch(() => null) : [];
      return { found: found ?? [], all: found !== null };
    },
  };
}
