// The services that a contract allows.
import { isIP } from 'node:net';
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

export function isAllowed({ network }: Terms, { host, port }: Service): boolean {
  return network.allow.map(parseService).some((entry) => {
    const pattern = entry.host.replace(/[^\w*-]/g, '\\$&').replaceAll('*', '.+');
    return entry.port === port && new RegExp(`^${pattern}$`).test(host);
  });
}

export const authorityOf = ({ host, port }: Service): string => `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;

export const deniedServices = ({ network }: Terms): Service[] => network.deny?.map(parseService) ?? [];
