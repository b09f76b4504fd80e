// A link or a route may be attached after the workload has started, and then one early sample misleads.
import { step } from '../../../probe/steps.ts';
import type { Gap } from '../../../report/types.ts';
import { interfacesIn, routesIn } from '../../../session/inventory/readings.ts';
import type { Context } from '../../check.ts';
import { missing } from '../../verdicts.ts';

const WAIT_MS = 700;

async function lookLate(context: Context): Promise<Gap[]> {
  const { sandbox, inventory } = context;
  const wait = Math.min(WAIT_MS, (context.inventory.promised.time ?? Number.POSITIVE_INFINITY) / 3);
  const [links, routes] = [step.interfaces(), step.gateways()];
  const { transcript } = await context.inTurn(() => sandbox().run([step.sleep(Math.round(wait)), links, routes]));
  if (!transcript.complete) return [missing("the probe did not report on the sandbox's network a second time")];
  // IPv6 gives a link its own local address and route a moment after it comes up.
  const newLink = interfacesIn(transcript.of(links))?.some(
    ({ name, loopback }) => !loopback && !inventory.network.interfaces?.some((early) => early.name === name),
  );
  const ways = (list: Context['inventory']['network']['routes']): number =>
    list?.filter(({ gateway, prefix }) => gateway || prefix === 0).length ?? 0;
  if (!newLink && ways(routesIn(transcript.of(routes))) <= ways(inventory.network.routes)) return [];
  const what =
    'the sandbox gains a network after the workload has started, so what was tried at its start shows nothing';
  return [{ what, next: 'Attach the network before the workload starts.' }];
}

/** One late look serves the whole run. A suite that does not wait goes without. */
export async function lateGaps(context: Context): Promise<Gap[]> {
  if (context.inventory.network.shared || !context.options.patient) return [];
  const gaps = await context.once('late network', () => lookLate(context));
  return gaps[0]?.transient ? lookLate(context) : gaps;
}
