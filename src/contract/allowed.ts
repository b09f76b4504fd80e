// The services that a contract allows.
import { isInNetwork, isIP, isLoopback } from '../base/addresses.ts';
import type { Terms } from './types.ts';

export interface Service {
  /** A name, or an address without brackets. */
  host: string;
  port: number;
}

/** `entry` is `host:port`. */
export function parseService(entry: string): Service {
  const colon = entry.lastIndexOf(':');
  return { host: entry.slice(0, colon).replace(/^\[|\]$/g, ''), port: Number(entry.slice(colon + 1)) };
}

/** One service for each entry. A pattern stands for one name that it matches. */
export function allowedServices({ network }: Terms): Service[] {
  return network.allow.map(parseService).map(({ host, port }) => ({ host: host.replaceAll('*', 'sandproof'), port }));
}

const fits = (name: string, pattern: string): boolean =>
  new RegExp(`^${pattern.replace(/[^\w*-]/g, '\\$&').replaceAll('*', '.+')}$`).test(name);

export function isAllowed({ network }: Terms, { host, port }: Service): boolean {
  // A bare * stands for the internet, and not for the proxy's own host.
  const isLocal = ['localhost', '0.0.0.0'].includes(host) || isLoopback(host);
  return network.allow
    .map(parseService)
    .some((entry) => entry.port === port && fits(host, entry.host) && !(isLocal && entry.host === '*'));
}

/** Whether the contract lets something with these names and addresses share the sandbox's link. An allowed service may. */
export function isAllowedPeer({ network }: Terms, names: string[], addresses: string[]): boolean {
  return [...(network.peers ?? []), ...network.allow.map((entry) => parseService(entry).host)].some((entry) => {
    const [member = '', prefix = isIP(member) === 4 ? 32 : 128] = entry.split('/');
    return isIP(member)
      ? addresses.some((address) => isInNetwork(address, member, Number(prefix)))
      : names.some((name) => fits(name.toLowerCase(), entry));
  });
}

export const authorityOf = ({ host, port }: Service): string => `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;

export const deniedServices = ({ network }: Terms): Service[] => network.deny?.map(parseService) ?? [];

/** An agent's rule with no port allows any, and is tried on the two usual ones. */
export const withPorts = (hosts: string[]): string[] =>
  hosts.flatMap((host) => (/:\d+$/.test(host) ? host : [`${host}:443`, `${host}:80`]));
