// Plain JSON, and reading values that may have any shape.
import { distinctNames } from './distinct.ts';

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
export type Settings = { [key: string]: Json };

export const isMap = (value: unknown): value is Settings =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const recordOf = (value: Json): Settings => (isMap(value) ? value : {});

export const listOf = (value: Json): Json[] => (Array.isArray(value) ? value : []);

/** Null where a key is missing. Inherited names such as `constructor` are missing. */
export function at(value: unknown, ...keys: string[]): Json {
  return keys.reduce<Json>(
    (inner, key) => (isMap(inner) && Object.hasOwn(inner, key) ? (inner[key] ?? null) : null),
    value as Json,
  );
}

export const keysOf = (...values: Json[]): string[] =>
  [...new Set(values.flatMap((value) => Object.keys(recordOf(value))))].sort();

/** A string as it is, and anything else as JSON with sorted keys. */
export function textOf(value: Json): string {
  if (typeof value === 'string') return value;
  return JSON.stringify(value, (_, inner: Json) =>
    isMap(inner) ? Object.fromEntries(keysOf(inner).map((key) => [key, inner[key]])) : inner,
  );
}

export const isSame = (a: Json, b: Json): boolean => typeof a === typeof b && textOf(a) === textOf(b);

export const wordsOf = (value: Json): string[] => listOf(value).map(textOf);

export function without(items: string[], others: string[]): string[] {
  const known = new Set(others);
  return items.filter((item) => !known.has(item));
}

/** A copy in which every string has been changed, and with `changeKey` every key. Keys that become the same are numbered. */
export function mapStrings<Value>(
  value: Value,
  change: (text: string) => string,
  changeKey = (key: string): string => key,
): Value {
  if (typeof value === 'string') return change(value) as Value;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change, changeKey)) as Value;
  if (!isMap(value)) return value;
  const distinct = distinctNames();
  const entries = Object.entries(value).map(([key, item]) => [
    distinct(changeKey(key)),
    mapStrings(item, change, changeKey),
  ]);
  return Object.fromEntries(entries) as Value;
}

/** How many values it holds. */
export function extentOf(value: unknown): number {
  if (value === null || value === undefined) return 0;
  return typeof value === 'object' ? Object.values(value).reduce((sum: number, item) => sum + extentOf(item), 1) : 1;
}

/** The value, below these keys. */
export const nested = (keys: string[], value: Json): Settings =>
  keys.reduceRight<Json>((inner, key) => ({ [key]: inner }), value) as Settings;
