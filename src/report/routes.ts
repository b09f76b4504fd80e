// How an attempt by one of an agent's routes is named.
import type { Route } from './types.ts';

/** The same whether or not the path is a folder on this machine. */
export const pathKey = (entry: string): string => entry.replace(/\/$/, '');

/** The start of its key. The call follows, after a space. */
export const routeKey = ({ kind, what }: { kind: string; what: string }, route: Route): string =>
  `${kind} ${pathKey(what)} (${route})`;
