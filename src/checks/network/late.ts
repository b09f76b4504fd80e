// A link or a route may be attached after the workload has started, and then one early sample misleads.
import { step } from '../../probe/steps.ts';
import { interfacesIn, routesIn } from '../../survey/inside.ts';
import { type Context, limitOf } from '../check.ts';
import type { Gap } from '../trial.ts';
import { TRY_AGAIN } from '../verdicts.ts';

const WAIT_MS = 700;

async function lookLate(context: Context): Promise<Gap[]> {
  const { sandbox, facts } = context;
  const wait = Math.min(WAIT_MS, (limitOf(context, 'time') ?? Number.POSITIVE_INFINITY) / 3);
  const [links, routes] = [step.interfaces(), step.gateways()];
  const { transcript } = await context.inTurn(() => sandbox().run([step.sleep(Math.round(wait)), links, routes]));
  if (!transcript.complete)
    return [{ what: "the probe did not report on the sandbox's network a second time", next: TRY_AGAIN }];
  // IPv6 gives a link its own local address and route a moment after it comes up.
  const newLink = interfacesIn(transcript.of(links))?.some(
    ({ name, loopback }) => !loopback && !facts.network.interfaces?.some((early) => early.name === name),
  );
  const ways = (list: Context['facts']['network']['routes']): number =>
    list?.filter(({ gateway, prefix }) => gateway || prefix === 0).length ?? 0;
  if (!newLink && ways(routesIn(transcript.of(routes))) <= ways(facts.network.routes)) return [];
  const what =
    'the sandbox gains a network after the workload has started, so what was tried at its start shows nothing';
  return [{ what, next: 'Attach the network before the workload starts.' }];
}

/** One late look serves the whole run. A suite that does not wait goes without. */
export async function lateGaps(context: Context): Promise<Gap[]> {
  if (context.facts.network.shared || !context.patient) return [];
  const gaps = await context.once('late network', () => lookLate(context));
  return gaps[0]?.next === TRY_AGAIN ? lookLate(context) : gaps;
}
