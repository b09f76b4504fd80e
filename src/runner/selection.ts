// Which checks a run is asked for: a suite, narrowed by --only.

import { UsageError } from '../base/errors.ts';
import { closest } from '../base/suggest.ts';
import type { Check } from '../checks/check.ts';
import { PROMISES, promiseOf } from '../contract/names.ts';
import { SUITES, type Suite } from './suites.ts';

export const DEFAULT_SUITE = 'full';

export const suiteNames = (): string[] => Object.keys(SUITES);

export function unknown(kind: string, name: string, known: readonly string[], advice: string): UsageError {
  const meant = closest(name, known) ?? known.find((other) => other.endsWith(`.${name}`));
  return new UsageError(`there is no ${kind} "${name}"; ${meant ? `did you mean ${meant}?` : advice}`);
}

export function readSuite(name: string): Suite {
  const names = suiteNames();
  const suite = names.includes(name) && SUITES[name];
  if (!suite) throw unknown('suite', name, names, `the suites are ${names.join(', ')}`);
  return suite;
}

/** Check ids and promise names. */
export function suiteMembers(name: string): readonly string[] {
  const { checks } = readSuite(name);
  return checks === 'all' ? PROMISES : checks;
}

const among = (names: readonly string[], id: string): boolean => names.includes(id) || names.includes(promiseOf(id));

export function select(
  checks: readonly Check[],
  suite: string,
  only: readonly string[],
  always: string[] = [],
): Set<string> {
  const known: string[] = [...PROMISES, ...checks.map(({ id }) => id)];
  const stranger = only.find((name) => !known.includes(name));
  if (stranger !== undefined) throw unknown('check or promise', stranger, known, '"sandproof checks" lists them');
  const members = [...suiteMembers(suite), ...always];
  const selected = checks
    .map(({ id }) => id)
    .filter((id) => among(members, id) && (only.length === 0 || among(only, id)));
  if (selected.length === 0) throw new UsageError(`the ${suite} suite has no check that --only names`);
  return new Set(selected);
}
