// What a module needs to write a check.

export { knock } from '../../probe/payloads.ts';
export { step } from '../../probe/steps.ts';
export { numberIn, textOf } from '../../probe/transcript.ts';
export { answered, joinTrials, judgeTrial, onlyGap, outcomeOf, readingOf, successOf } from '../trial.ts';
export { fail, inconclusive, pass, skipped, withNotes } from '../verdicts.ts';
export { defineCheck } from './types.ts';
