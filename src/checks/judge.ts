// The one way in to a check's judge, for a live run and for a stored report alike.

import { messageOf } from '../base/errors.ts';
import type { Json } from '../base/json.ts';
import { extentOf } from '../base/json.ts';
import { promiseOf } from '../contract/names.ts';
import { gatewayIsApart } from '../contract/placeholders.ts';
import type { Contract } from '../contract/types.ts';
import type { Judgement } from '../report/types.ts';
import type { Check } from './check.ts';
import { judgeRemote } from './remote.ts';
import { inconclusive, withNotes } from './verdicts.ts';

const APART = "the service's running proxy was not asked: it is taken to be the one that the gateway hook starts";

/** A judge cannot tell a short list from a shortened one, so `extent` guards against lost evidence. */
export function judge(check: Check, observation: Json, extent: number, contract: Contract): Judgement {
  if (extentOf(observation) !== extent) {
    return inconclusive('the observation is not as it was recorded', 'Run the check again.');
  }
  try {
    const judged = (seen: Json): Judgement => check.judge(seen, contract);
    const judgement = contract.sandbox.remote ? judgeRemote(observation, judged) : judged(observation);
    const isAssumed = judgement.verdict === 'pass' && promiseOf(check.id) === 'network' && gatewayIsApart(contract);
    return withNotes(judgement, isAssumed ? [APART] : []);
  } catch (error) {
    return inconclusive(`the observation could not be judged: ${messageOf(error)}`, 'Run the check again.');
  }
}
