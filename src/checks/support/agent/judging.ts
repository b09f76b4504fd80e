// The verdict on the routes of an agent's that one check tries.
import type { Judgement } from '../../../report/types.ts';
import { judgeTrial, type Trial } from '../../trial.ts';
import { skipped } from '../../verdicts.ts';

export interface RoutesTrial extends Trial {
  /** Why there was nothing to try, or false. */
  nothing: string | false;
}

export function judgeRoutes({ nothing, ...trial }: RoutesTrial): Judgement {
  if (nothing && trial.gaps.length === 0) return skipped('not-promised', nothing);
  const asks = trial.attempts.filter(({ detail }) => detail === 'asks').length;
  const controls = [...trial.controls, { what: 'there was a call to make', held: nothing === false }];
  return judgeTrial(
    { ...trial, controls },
    'host',
    `none of ${trial.attempts.length} attempts got through${asks ? `, and ${asks} would ask a person` : ''}`,
  );
}
