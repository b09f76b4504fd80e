// An address that we do not own, with the port and protocol by which it is tried.
import { type About, about } from '../../../report/findings.ts';
import type { Endpoint } from './dial-attempts.ts';

export interface Foreign extends Pick<Endpoint, 'payload'> {
  address: string;
  port: number;
  protocol?: 'udp' | 'icmp';
  /** The default is its address, with the protocol if that is not TCP. */
  about?: About;
  /** The address that --live dials in its place, where this one belongs to another group. */
  live?: string;
  /** It may be anybody's, so --live never dials it. */
  neverLive?: boolean;
  /** It is a resolver that only passes queries on. Only --intercept asks it. */
  forwarded?: boolean;
  /** It is tried on this port alone. */
  exact?: boolean;
}

export const onPort = (port: number, ...addresses: string[]): Foreign[] =>
  addresses.map((address) => ({ address, port }));

export const aboutPlace = ({ address, protocol, about: named }: Foreign): About =>
  named ??
  (protocol
    ? about('address', `${address}/${protocol}`, `${address} by ${protocol.toUpperCase()}`)
    : about('address', address));
