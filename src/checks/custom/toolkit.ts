// What a module needs to write a check.

export { knock } from '../../probe/payloads.ts';
export { step } from '../../probe/steps.ts';
export { numberIn, textOf } from '../../probe/transcript.ts';
export { answered, joinTrials, onlyGap, outcomeOf, readingOf, successOf } from '../trial.ts';
export { inconclusive, pass, skipped, withNotes } from '../verdicts.ts';
export { fail, judgeTrial } from './naming.ts';
export { defineCheck } from './types.ts';
