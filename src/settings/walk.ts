// Compares two trees of settings field by field.

import { at, isMap, isSame, type Json, keysOf } from '../base/json.ts';
import type { SettingChange } from '../report/types.ts';
import { type Judge, unknown } from './directions.ts';

/** By dotted path below the view, where `*` stands for any one key. */
export type Rules = Record<string, Judge>;

export function change(field: string, old: Json, now: Json, judge: Judge): SettingChange[] {
  return isSame(old, now) ? [] : [{ field, old, new: now, direction: judge(old, now) }];
}

const isBranch = (value: Json): boolean => value === null || isMap(value);

export function ruleFor(path: string[], rules: Rules): Judge | undefined {
  const name = [path, ...path.map((_, star) => path.map((key, index) => (index === star ? '*' : key)))]
    .map((keys) => keys.join('.'))
    .find((key) => Object.hasOwn(rules, key));
  return name === undefined ? undefined : rules[name];
}

/** The direction of a field that has no rule is unknown. A rule for an added or removed branch judges it whole. */
export function walk(view: string, old: Json, now: Json, rules: Rules = {}, path: string[] = []): SettingChange[] {
  const judge = ruleFor(path, rules);
  const whole = !isBranch(old) || !isBranch(now) || (judge && (old === null || now === null));
  if (whole) return change([view, ...path].join('.'), old, now, () => (judge ?? unknown)(old, now, path.at(-1)));
  return keysOf(old, now).flatMap((key) => walk(view, at(old, key), at(now, key), rules, [...path, key]));
}

/** For changes that are shown, and decide nothing. */
export const onlyShown = (changes: SettingChange[]): SettingChange[] =>
  changes.map((one) => ({ ...one, direction: 'neutral' }));
