// Waivers of version 1, in a file or in a sign-off, as those of version 2.
import { at, type Json, textOf } from '../../base/json.ts';
import { PREDICATE_PREFIX } from '../names.ts';
import { changing, eachOf } from './shape.ts';
import { idOfTarget } from './targets.ts';

/** These stand for a verdict that has no findings. */
const VERDICTS: Json[] = ['inconclusive', 'fail'];

export const migrateWaivers = (waivers: Json): Json =>
  eachOf(waivers, (waiver) =>
    changing(waiver, {
      findings: (findings, { check = null }) =>
        eachOf(findings, (one) =>
          typeof one !== 'string' || VERDICTS.includes(one) ? one : idOfTarget(textOf(check), one),
        ),
    }),
  );

/** The signatures are over the stored bytes, which stay as they are. */
export function migrateStatement(stored: Json): Json {
  if (at(stored, 'predicateType') !== `${PREDICATE_PREFIX}1`) return stored;
  return changing(stored, {
    predicateType: () => `${PREDICATE_PREFIX}2`,
    predicate: (predicate) => changing(predicate, { waivers: migrateWaivers }),
  });
}
