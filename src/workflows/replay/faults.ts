// The faults and attempts that an observation shows to have really taken place.
import { isMap } from '../../base/json.ts';
import { type About, idOf } from '../../report/findings.ts';
import type { CheckResult } from '../../report/types.ts';
import { findingsOf } from './rejudge.ts';

interface Fault {
  id: string;
  name: string;
  /** A replay must meet it again before it may say "fixed". */
  needed: boolean;
}

/** Observations hold their faults in three shapes: attempts, the provider's rounds and rounds of cancelling. */
function faultsIn(value: unknown, index: number): Fault[] {
  if (Array.isArray(value)) return value.flatMap(faultsIn);
  if (!isMap(value)) return [];
  const { kind, key, target, happened, name, fired, children, survived } = value;
  if (typeof target === 'string' && typeof happened === 'boolean') {
    return [{ id: idOf({ kind, key } as About), name: `the attempt on ${target}`, needed: happened }];
  }
  if (typeof name === 'string' && fired === true)
    return [{ id: `round ${key}`, name: `the round in which ${name}`, needed: true }];
  if (children && typeof survived === 'boolean')
    return [{ id: `round ${index}`, name: `cancellation ${index + 1}`, needed: true }];
  return Object.values(value).flatMap(faultsIn);
}

function faultsOf(result: CheckResult): Fault[] {
  const broken = new Set(findingsOf(result));
  return [
    ...faultsIn(result.observation, 0),
    ...(result.measurements ?? []).map((one) => ({
      id: idOf(one),
      name: `the load on ${one.target}`,
      needed: broken.has(idOf(one)),
    })),
  ];
}

/** The faults behind an earlier failure that the later run did not meet. */
export function faultsNotMet(earlier: CheckResult, later: CheckResult): string[] {
  const met = new Set(faultsOf(later).map(({ id }) => id));
  return [...new Set(faultsOf(earlier).flatMap(({ id, name, needed }) => (needed && !met.has(id) ? name : [])))];
}
