// A stored file is migrated before it is validated, so its parts may have any shape. What does not fit is passed on
// as it is, for the validator to name.
import { isMap, type Json, type Settings } from '../../base/json.ts';

/** With each named field changed, if it is there. */
export function changing(value: Json, changes: Record<string, (field: Json, whole: Settings) => Json>): Json {
  if (!isMap(value)) return value;
  const present = Object.entries(changes).filter(([name]) => value[name] !== undefined);
  return {
    ...value,
    ...Object.fromEntries(present.map(([name, change]) => [name, change(value[name] ?? null, value)])),
  };
}

export const eachOf = (list: Json, change: (item: Json) => Json): Json =>
  Array.isArray(list) ? list.map(change) : list;

export const adding = (value: Json, fields: Settings): Json => (isMap(value) ? { ...value, ...fields } : value);
