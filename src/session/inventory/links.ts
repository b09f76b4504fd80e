// A sandbox's links, and where each one leads.
import { numberIn, type Reply } from '../../probe/transcript.ts';
import { rowsOf } from './readings.ts';
import type { Link, Network } from './types.ts';

export interface SeenLink extends Link {
  index: number;
  /** The host's interface by which it routes to the sandbox, if the link ends there. */
  way: number | null;
  /** The names of the host's end of it, and of that end's bridge. */
  onHost: string[];
  /** A program or a traffic filter could take packets past the host's firewall. */
  hooked: boolean;
}

type Row = Reply['rows'][number];

const isHooked = (rows: Row[], link: Row | undefined): boolean =>
  link !== undefined && rows.some(({ hooked }) => hooked === link.index);

/**
 * A bridge's port whose other end is on the host too may lead to a second bridge, and from there anywhere. But an engine
 * also keeps that end on the host, and down, while a neighbour starts or ends.
 */
const endsHere = ({ type, space, peer }: Row, hosts: Row[]): boolean =>
  type === 'veth' && (space !== undefined || hosts.find(({ index }) => index === peer)?.up !== '1');

/** These put the sandbox on a network of the host's, with nothing of the host's between. */
const ON_THE_WIRE = ['macvlan', 'ipvlan', 'macvtap', 'ipvtap', 'vlan'];

/**
 * Those that are up, without loopback. `outside` is the host's own list, asked with the probe's process id.
 * Null if the sandbox's could not be listed.
 */
export function linksIn(inside: Reply | null, outside: Reply | null): SeenLink[] | null {
  const [own, hosts] = [rowsOf(inside), rowsOf(outside) ?? []];
  if (!own?.some(({ index }) => index)) return null;
  return own
    .filter(({ up, loopback }) => up === '1' && loopback !== '1')
    .map((link) => {
      const end = hosts.find(
        ({ type, index, peer, space }) =>
          type === 'veth' && index === link.peer && peer === link.index && space === outside?.fields.space,
      );
      const paired = link.type === 'veth' && link.space !== undefined && end?.space !== undefined;
      const bridge = paired && end.master ? hosts.find(({ index }) => index === end.master) : undefined;
      const ports = bridge ? hosts.filter(({ master }) => master === bridge.index) : [];
      const closed = ports.every((port) => endsHere(port, hosts));
      const leadsTo = (): Link['leadsTo'] => {
        if (!paired) return ON_THE_WIRE.includes(link.type ?? '') ? 'beyond' : 'unknown';
        if (!end.master) return 'host';
        if (bridge?.type !== 'bridge') return 'unknown';
        return closed ? 'bridge' : 'beyond';
      };
      return {
        name: link.name ?? '',
        type: link.type ?? '',
        leadsTo: leadsTo(),
        neighbours: Math.max(0, ports.length - 1),
        index: numberIn(link, 'index') ?? 0,
        way: paired ? numberIn(bridge ?? end, 'index') : null,
        onHost: paired ? [end, bridge].flatMap((one) => one?.name ?? []) : [],
        hooked: isHooked(own, link) || (paired && (isHooked(hosts, end) || isHooked(hosts, bridge))),
      };
    });
}

/** Whatever is sent on it comes to the host, or to a neighbour on a bridge of the host's. */
export const isClosed = ({ leadsTo }: Link): boolean => leadsTo === 'host' || leadsTo === 'bridge';

/** Where links cannot be listed, each interface with an address stands for one. */
export function linksOf({ links, interfaces }: Pick<Network, 'links' | 'interfaces'>): Link[] {
  const names = new Set(interfaces?.flatMap(({ name, loopback }) => (loopback ? [] : name)));
  return links ?? [...names].map((name) => ({ name, type: '', leadsTo: 'unknown', neighbours: 0 }));
}
