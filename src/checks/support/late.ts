// A link, a route or a mount may be attached after the workload has started, and then one early sample misleads.
import { mountOf, uncovered } from '../../base/mount-table.ts';
import { step } from '../../probe/steps.ts';
import type { Gap } from '../../report/types.ts';
import { interfacesIn, mountsIn, routesIn } from '../../session/inventory/readings.ts';
import type { Context } from '../check.ts';
import { listed, missing } from '../verdicts.ts';

const LONGEST_WAIT_MS = 2500;

type Late = Record<'network' | 'mounts', Gap[]>;

async function lookLate(context: Context): Promise<Late> {
  const { sandbox, inventory } = context;
  // A deadline may include the sandbox's start.
  const wait = Math.min(LONGEST_WAIT_MS, (inventory.promised.time ?? Number.POSITIVE_INFINITY) * 0.55);
  const [early, links, routes, mounts] = [step.mounts(), step.interfaces(), step.gateways(), step.mounts()];
  const steps = [early, step.sleep(Math.round(wait)), links, routes, mounts];
  const { transcript } = await context.inTurn(() => sandbox().run(steps));
  const silent = [missing('the probe did not report on the sandbox a second time')];
  if (!transcript.complete) return { network: silent, mounts: silent };

  // IPv6 gives a link its own local address and route a moment after it comes up.
  const newLink = interfacesIn(transcript.of(links))?.some(
    ({ name, loopback }) => !loopback && !inventory.network.interfaces?.some((one) => one.name === name),
  );
  const ways = (list: Context['inventory']['network']['routes']): number =>
    list?.filter(({ gateway, prefix }) => gateway || prefix === 0).length ?? 0;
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
export async function lateGaps(context: Context, kind: keyof Late = 'network'): Promise<Gap[]> {
  if (!context.options.patient || (kind === 'network' && context.inventory.network.shared)) return [];
  const gaps = (await context.once('late look', () => lookLate(context)))[kind];
  return gaps[0]?.transient ? (await lookLate(context))[kind] : gaps;
}
