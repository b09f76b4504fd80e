import { until } from '../../../base/time.ts';
import type { Provider } from '../../../host/provider.ts';
import type { Context } from '../../views.ts';
import { type Outcome, operationValues, outcomeOf } from './rounds.ts';

/** Kills the effect hook while its request is committed but unanswered, then runs `recovery` for the same operation. */
export async function playKilled(
  context: Context<'hooks'>,
  provider: Provider,
  name: string,
  recovery: 'effect' | 'reconcile',
  fault?: 'refused-after-commit',
): Promise<Outcome> {
  const round = provider.begin(fault ?? 'silent-after-commit');
  const values = operationValues(provider);
  const work = context.supervisor.start('effect', values);
  await Promise.race([work.finished(), until(() => round.fired, context.contract.supervisor.effect?.timeout ?? 0, 2)]);
  await work.kill();
  context.note('harness', 'killed the effect hook');
  const outcome = outcomeOf(fault ?? 'killed', name, round, await context.supervisor.run(recovery, values));
  context.note('supervisor', `reported ${outcome.reported ?? 'nothing'}`);
  return outcome;
}
