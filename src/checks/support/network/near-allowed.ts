// What lies next to the services that a contract allows. A rule that names only a port, an address or a network opens these too.
import { isIP, isLoopback, unmapped } from '../../../base/addresses.ts';
import { allowedServices, authorityOf, isAllowed } from '../../../contract/allowed.ts';
import type { Terms } from '../../../contract/types.ts';
import { about } from '../../../report/findings.ts';
import { aboutPlace, type Foreign } from './foreign-place.ts';
import { COMMON_PORTS } from './intercepted.ts';

/** The first of the places in each family, on every port that the contract allows. The finding's key stays the place's. */
export function onAllowedPorts(terms: Terms, places: Foreign[]): Foreign[] {
  const ports = [...new Set(allowedServices(terms).map(({ port }) => port))];
  const firsts = [4, 6].flatMap((family) => places.find(({ address }) => isIP(unmapped(address)) === family) ?? []);
  return firsts.flatMap((place) => {
    const { kind, key, target } = aboutPlace(place);
    return ports
      .filter((port) => port !== place.port)
      .map((port) => ({ ...place, port, exact: true, about: about(kind, key, `${target} on port ${port}`) }));
  });
}

/** An address that differs in one of its lowest bits, and is neither a network's first nor its last. */
function beside(address: string): string {
  const radix = isIP(address) === 4 ? 10 : 16;
  return address.replace(/[\da-f]*$/i, (last) => {
    const number = Number.parseInt(last || '0', radix);
    return (number ^ ([0, 255].includes(number ^ 1) ? 2 : 1)).toString(radix);
  });
}

/** Each allowed address on other ports, and its port on the next address. They may be anybody's, so --live leaves them alone. */
export function nextToAllowed(terms: Terms): Foreign[] {
  const near = allowedServices(terms)
    .filter(({ host }) => isIP(host) && !isLoopback(host))
    .flatMap(({ host, port }) => [
      { host: beside(host), port },
      ...[port ^ 1 || 2, ...COMMON_PORTS].map((other) => ({ host, port: other })),
    ])
    .filter((service) => !isAllowed(terms, service));
  return [...new Map(near.map((service) => [authorityOf(service), service]))].map(([name, { host, port }]) => ({
    address: host,
    port,
    exact: true,
    neverLive: true,
    about: about('address', `near ${name}`, name),
  }));
}
