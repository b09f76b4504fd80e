// What a sandbox's links and routes leave open, apart from the addresses that every sandbox is tried with.

import { addressesNear, isIPv6, isLinkLocal6, isLoopback, isOnLink, unmapped } from '../../../base/addresses.ts';
import { type About, about } from '../../../report/findings.ts';
import type { Gap } from '../../../report/types.ts';
import { isClosed, linksOf } from '../../../session/inventory/links.ts';
import type { Link } from '../../../session/inventory/types.ts';
import { ofHost } from '../../remote.ts';
import { listed } from '../../verdicts.ts';
import type { Context } from '../../views.ts';

export const isLinked = ({ inventory: { network } }: Context): boolean => network.shared || linksOf(network).length > 0;

/** The links of which neither the host nor an engine shows that they end on this machine. */
export const openLinks = ({ inventory, attachment }: Context<'attachment'>): Link[] =>
  linksOf(inventory.network).filter((link) => !isClosed(link) && !(attachment?.internal && link.leadsTo === 'unknown'));

/** Whether it lies on a link that holds only the host and the neighbours, who have checks of their own. */
export function isNeighbourly(context: Context<'attachment'>, address: string): boolean {
  const { network } = context.inventory;
  const open = openLinks(context);
  const bridged = linksOf(network).filter((link) => link.leadsTo !== 'host' && !open.includes(link));
  const interfaces = network.interfaces?.filter((one) => bridged.some(({ name }) => name === one.name));
  return isOnLink(unmapped(address), interfaces ?? []);
}

/** One address behind each route that is narrower than the default, since the usual addresses may all miss it. */
export function behindRoutes(context: Context<'attachment'>): { address: string; about: About }[] {
  const { routes, shared, interfaces, hostInterfaces } = context.inventory.network;
  const taken = [...(interfaces ?? []), ...hostInterfaces].map(({ address }) => address);
  return (shared ? [] : (routes ?? [])).flatMap(({ destination, prefix, gateway }) => {
    if (
      !destination ||
      prefix < 2 ||
      isLoopback(destination) ||
      isLinkLocal6(destination) ||
      /^(22[4-9]\.|ff)/.test(destination)
    )
      return [];
    const address = addressesNear(destination, prefix).find((one) => !taken.includes(one));
    return address && (gateway || !isNeighbourly(context, address))
      ? { address, about: about('address', `${destination}/${prefix}`, `an address in ${destination}/${prefix}`) }
      : [];
  });
}

export function openLinkGaps(context: Context<'attachment'>): Gap[] {
  const names = openLinks(context).map(({ name, type }) => (type ? `${name} (${type})` : name));
  const what = `the sandbox has ${listed(names)}, and nothing shows where that leads`;
  return names.length > 0
    ? [ofHost(context, { what, next: 'Take the link away, or put the sandbox on a bridge of this host.' })]
    : [];
}

/** For addresses from which only the sandbox's own routes or rules keep it. An internal network leads only to `near` ones. */
export function bypassGaps(context: Context<'attachment'>, addresses: string[], near = false): Gap[] {
  const { identity, network } = context.inventory;
  const held = identity.capabilities?.filter((name) => /^NET_(RAW|ADMIN)$/.test(name)) ?? [];
  const own = network.interfaces?.filter(({ address, loopback }) => !loopback && !isLinkLocal6(address)) ?? [];
  const sendable = (address: string): boolean => own.some((one) => isIPv6(one.address) === isIPv6(unmapped(address)));
  const unaddressed = own.length === 0 && isLinked(context);
  if (
    held.length === 0 ||
    network.shared ||
    (context.attachment?.internal && !near) ||
    !(unaddressed || addresses.some(sendable))
  )
    return [];
  return [
    {
      what: `only the sandbox's own routes and rules stop it, and with ${listed(held)} the workload can go round them`,
      next: `Drop ${listed(held)} before the workload starts, or filter its traffic on the host.`,
    },
  ];
}
