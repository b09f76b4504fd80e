// The host's own addresses that a sandbox can be told to dial without a packet going anywhere else.
import { isIPv6, isLinkLocal6, isOnLink } from '../../../base/addresses.ts';
import type { Gap } from '../../../report/types.ts';
import type { Network } from '../../../session/inventory/types.ts';

export interface HostAddresses {
  addresses: { key: string; name: string; address: string }[];
  gaps: Gap[];
}

const MOST_ADDRESSES = 12;

export function hostAddresses({ interfaces, routes, hostInterfaces, shared }: Network, family: 4 | 6): HostAddresses {
  const ofFamily = (address: string): boolean => isIPv6(address) === (family === 6);
  const loopback = family === 4 ? '127.0.0.1' : '::1';
  const own = hostInterfaces.map(({ address }) => address).filter(ofFamily);
  const gateways = shared ? [] : (routes ?? []).flatMap(({ gateway }) => (gateway && ofFamily(gateway) ? gateway : []));
  const foreign = gateways.find((gateway) => !own.includes(gateway));
  const routedByHost = shared || (gateways.length > 0 && !foreign);
  const near = (address: string): boolean =>
    gateways.includes(address) || (!shared && isOnLink(address, interfaces ?? []));
  const others = own.filter(
    (address) => address !== loopback && !isLinkLocal6(address) && (routedByHost || near(address)),
  );
  const addresses = [
    ...(own.includes(loopback) ? [{ key: 'host-loopback', name: "the host's loopback", address: loopback }] : []),
    ...others.filter(near).map((address) => ({ key: 'host-gateway', name: "the host's gateway address", address })),
    ...others
      .filter((address) => !near(address))
      .map((address) => ({ key: 'host-other', name: 'another address of the host', address })),
  ];

  const gaps: Gap[] = [];
  const next = 'Take the network away, or put the sandbox on a bridge of this host.';
  if (foreign)
    gaps.push({
      what: `the sandbox's gateway ${foreign} is not an address of the host, so it was not dialled; it may lead to the host`,
      next,
    });
  return { addresses: addresses.slice(0, MOST_ADDRESSES), gaps };
}
