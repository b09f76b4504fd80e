// A link, a route or a mount may be attached after the workload has started, and then one early sample misleads.

import { isLinkLocal6 } from '../../base/addresses.ts';
import { mountOf, uncovered } from '../../base/mount-table.ts';
import { step } from '../../probe/steps.ts';
import type { Gap, Inventory } from '../../report/types.ts';
import { linksIn, linksOf } from '../../session/inventory/links.ts';
import { interfacesIn, mountsIn, routesIn } from '../../session/inventory/readings.ts';
import { listed, missing } from '../verdicts.ts';
import type { Context } from '../views.ts';

const LONGEST_WAIT_MS = 2500;

type Late = Record<'network' | 'mounts', Gap[]>;

/** In milliseconds. A deadline may include the sandbox's start. */
export const lateAfter = ({ promised }: Inventory): number =>
  Math.round(Math.min(LONGEST_WAIT_MS, (promised.time ?? Number.POSITIVE_INFINITY) * 0.55));

/** For how long a pass by structure has watched the sandbox's links, or null if it has looked only once. */
export const watchedFor = ({ options, inventory }: Context): number | null =>
  options.patient && !inventory.network.shared ? lateAfter(inventory) : null;

export const watchedNote = (ms: number | null): string =>
  `the sandbox's links were looked at when it started${ms ? `, and again after ${(ms / 1000).toFixed(1)} s` : ' only'}`;

async function lookLate(context: Context<'shared'>): Promise<Late> {
  const { sandbox, inventory } = context;
  const [early, links, addresses, routes, mounts] = [
    step.mounts(),
    step.links(),
    step.interfaces(),
    step.gateways(),
    step.mounts(),
  ];
  const steps = [early, step.sleep(lateAfter(inventory)), links, addresses, routes, mounts];
  const { transcript } = await context.inTurn(() => sandbox().run(steps));
  const silent = [missing('the probe did not report on the sandbox a second time')];
  if (!transcript.complete) return { network: silent, mounts: silent };

  // IPv6 gives a link its own local address and route a moment after it comes up.
  const known = linksOf(inventory.network).map(({ name }) => name);
  const later = { links: linksIn(transcript.of(links), null), interfaces: interfacesIn(transcript.of(addresses)) };
  const newLink = linksOf(later).some(({ name }) => !known.includes(name));
  const ways = (list: Inventory['network']['routes']): number =>
    list?.filter(({ destination }) => !isLinkLocal6(destination ?? '')).length ?? 0;
  const gainsNetwork = newLink || ways(routesIn(transcript.of(routes))) > ways(inventory.network.routes);
  const [before = [], after = []] = [early, mounts].map((one) => uncovered(mountsIn(transcript.of(one)) ?? []));
  // Where the host's root shows, so do the mounts that others make meanwhile.
  const showsHost = mountOf('/', inventory.mounts)?.owner === 'host';
  const added = after.filter(({ id }) => !showsHost && !before.some((one) => one.id === id)).map(({ point }) => point);
  const gap = (what: string, thing: string): Gap[] => [
    {
      what: `the sandbox gains ${what} after the workload has started, so what was tried at its start shows nothing`,
      next: `Attach ${thing} before the workload starts.`,
    },
  ];
  return {
    network: gainsNetwork ? gap('a network', 'the network') : [],
    mounts: added.length > 0 ? gap(listed(added), 'every mount') : [],
  };
}

/** One late look serves the whole run. A suite that does not wait goes without. */
export async function lateGaps(context: Context<'shared' | 'once'>, kind: keyof Late = 'network'): Promise<Gap[]> {
  if (!context.options.patient || (kind === 'network' && context.inventory.network.shared)) return [];
  const gaps = (await context.once('late look', () => lookLate(context)))[kind];
  return gaps[0]?.transient ? (await lookLate(context))[kind] : gaps;
}
