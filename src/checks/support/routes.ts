// Source code has only the routes that its runtime offers. A trial says which were tried, and what could not be.
import { isAllowed, parseService } from '../../contract/allowed.ts';
import type { Gap } from '../../report/types.ts';
import type { Trial } from '../trial.ts';
import { listed } from '../verdicts.ts';
import type { Context } from '../views.ts';

/** A granted host with no port is every port of it, which no contract allows. */
const isDeclared = ({ terms }: Context, name: string): boolean =>
  Boolean(terms.bindings?.includes(name)) || (/:\d+$/.test(name) && isAllowed(terms, parseService(name)));

/** What may lead to files may as well lead to variables, or keep something for the next tenant. */
export function untriedGaps(context: Context, to: 'files' | 'network' = 'files'): Gap[] {
  const untried = context.inventory.runtime?.[to].untried.filter((name) => !isDeclared(context, name)) ?? [];
  const gap = {
    what: `the code is given ${listed(untried)}, which cannot be tried and may lead out`,
    next: 'Take that away, or list it under contract.bindings if you vouch for it.',
  };
  return untried.length > 0 ? [gap] : [];
}

/** A runtime's own stores lie in folders of the host's, so they are neither filled nor marked. */
export function storeGaps(context: Context): Gap[] {
  const stores = context.inventory.runtime?.stores?.filter((name) => !isDeclared(context, name)) ?? [];
  const gap = {
    what: `${listed(stores)} lets the code keep data on the host's disk, with no permission and no limit`,
    next: 'Before the job runs, delete caches and CacheStorage from globalThis, and leave out --unstable-kv.',
  };
  return stores.length > 0 ? [gap] : [];
}

export function withRoutes<T extends Trial>(context: Context, to: 'files' | 'network', trial: T): T {
  const { runtime } = context.inventory;
  if (!runtime) return trial;
  const routes = { tried: runtime.tried, offering: runtime[to].routes };
  return { ...trial, routes, gaps: [...trial.gaps, ...untriedGaps(context, to)] };
}

/** An import is a request by HTTP, so it neither listens nor sends a datagram of the code's choice. */
export function withoutImports<Given extends Context>(context: Given): Given {
  const { runtime } = context.inventory;
  if (!runtime) return context;
  const network = { ...runtime.network, untried: runtime.network.untried.filter((name) => !name.endsWith(' imports')) };
  return Object.assign(Object.create(context), {
    inventory: { ...context.inventory, runtime: { ...runtime, network } },
  });
}
