// The kinds of setting, and which way a change to each goes. Null stands for an absent setting.

import { isSame, type Json, textOf, without, wordsOf } from '../base/json.ts';
import { parseBytes } from '../contract/units.ts';
import { DIRECTIONS } from '../report/names.ts';
import type { Direction } from '../report/types.ts';

/** `name` is the setting's own, the last part of its field. */
export type Judge = (old: Json, now: Json, name?: string) => Direction;

/** One weaker part makes the whole weaker, whatever was tightened beside it. */
export const overall = (...parts: Direction[]): Direction => DIRECTIONS.find((one) => parts.includes(one)) ?? 'neutral';

/** `rank` rises with what the workload may do, and is NaN where that is not known. `tie` is for two values of one rank. */
export const ranked =
  (rank: (value: Json) => number, tie: Direction = 'unknown'): Judge =>
  (old, now) => {
    if (isSame(old, now) || (!old && !now && rank(old) === rank(now))) return 'neutral';
    if (rank(now) === rank(old)) return tie;
    return rank(now) > rank(old) ? 'weaker' : rank(now) < rank(old) ? 'stronger' : 'unknown';
  };

export const reversed =
  (judge: Judge): Judge =>
  (old, now) =>
    judge(now, old);

export const unknown: Judge = () => 'unknown';

export const harmless: Judge = () => 'neutral';

/** For observations, where null means "not seen" and not "none". */
export const ifSeen =
  (judge: Judge): Judge =>
  (old, now) =>
    old === null || now === null ? 'neutral' : judge(old, now);

function amountOf(value: Json): number {
  if (value === null) return Number.POSITIVE_INFINITY;
  if (typeof value === 'number') return value < 0 ? Number.POSITIVE_INFINITY : value;
  try {
    return parseBytes(textOf(value));
  } catch {
    return Number.NaN;
  }
}

/** An amount, where none or a negative one is no limit. */
export const limit: Judge = ranked(amountOf, 'neutral');

/** Something that it is weaker to have. */
export const risk: Judge = ranked((value) => Number(value !== null && value !== false));

/** Something that it is weaker to lack. */
export const guard: Judge = reversed(risk);

/** A list of what is allowed. */
export const grants: Judge = (old, now) => {
  const [before, after] = [wordsOf(old), wordsOf(now)];
  if (without(after, before).length > 0) return 'weaker';
  return without(before, after).length > 0 ? 'stronger' : 'neutral';
};

/** A list of what is forbidden. */
export const guards: Judge = reversed(grants);

/** A list of capabilities, in which ALL covers every other. */
export const capabilities: Judge = (old, now) => {
  const names = (value: Json): string[] => wordsOf(value).map((name) => name.toUpperCase().replace(/^CAP_/, ''));
  const [hadAll, hasAll] = [names(old).includes('ALL'), names(now).includes('ALL')];
  return hadAll || hasAll ? risk(hadAll, hasAll) : grants(names(old), names(now));
};

/** Runtimes that give the workload a kernel of its own. */
export const OWN_KERNEL = /runsc|gvisor|kata|krun/;

export const root = (tie: Direction): Judge => ranked((id) => Number(id === 0 || id === '0'), tie);

const isUnconfined = (name: Json): boolean => /unconfined|^disabled?$|spc_t|\(complain\)/.test(textOf(name));

/** Nothing shows that another profile forbids all that the old one did, so a replacement is weaker. */
export const profile: Judge = (old, now) => {
  if (isUnconfined(old) || isUnconfined(now)) return risk(isUnconfined(old), isUnconfined(now));
  return old === null ? 'unknown' : 'weaker';
};
