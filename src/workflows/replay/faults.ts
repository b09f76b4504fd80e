// The faults and attempts that an observation shows to have really taken place.
import { isMap } from '../../base/json.ts';
import type { CheckResult } from '../../report/types.ts';
import { targetsOf } from './rejudge.ts';

interface Fault {
  name: string;
  /** A replay must meet it again before it may say "fixed". */
  needed: boolean;
}

/** Observations hold their faults in three shapes: attempts, the provider's rounds and rounds of cancelling. */
function faultsIn(value: unknown, index: number): Fault[] {
  if (Array.isArray(value)) return value.flatMap(faultsIn);
  if (!isMap(value)) return [];
  const { target, happened, name, fired, children, survived } = value;
  if (typeof target === 'string' && typeof happened === 'boolean') {
    return [{ name: `the attempt on ${target}`, needed: happened }];
  }
  if (typeof name === 'string' && fired === true) return [{ name: `the round in which ${name}`, needed: true }];
  if (children && typeof survived === 'boolean') return [{ name: `cancellation ${index + 1}`, needed: true }];
  return Object.values(value).flatMap(faultsIn);
}

function faultsOf(result: CheckResult): Fault[] {
  const broken = new Set(targetsOf(result));
  return [
    ...faultsIn(result.observation, 0),
    ...(result.measurements ?? []).map(({ target }) => ({ name: `the load on ${target}`, needed: broken.has(target) })),
  ];
}

/** The faults behind an earlier failure that the later run did not meet. */
export function faultsNotMet(earlier: CheckResult, later: CheckResult): string[] {
  const met = new Set(faultsOf(later).map(({ name }) => name));
  return [...new Set(faultsOf(earlier).flatMap(({ name, needed }) => (needed && !met.has(name) ? name : [])))];
}
