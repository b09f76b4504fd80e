// Changes that are settings in a YAML file.
import { isMap, type Json, type Settings } from '../base/json.ts';

function join(a: Json, b: Json): Json {
  if (Array.isArray(a) && Array.isArray(b)) return [...a, ...b];
  if (!isMap(a) || !isMap(b)) return b;
  return { ...a, ...Object.fromEntries(Object.entries(b).map(([key, value]) => [key, join(a[key] ?? null, value)])) };
}

/** Maps are joined key by key, and lists end to end. */
export const merged = (all: Settings[]): Settings => all.reduce<Json>(join, {}) as Settings;

/** Quoted only where YAML needs that. */
function flow(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(flow).join(', ')}]`;
  if (isMap(value)) return `{ ${settingLines(value).join(', ')} }`;
  return typeof value === 'string' && /^(?!(true|false|null|yes|no|on|off)$)(\d+[a-z]|[a-z/])[\w./=-]*$/i.test(value)
    ? value
    : JSON.stringify(value);
}

/** Each key on one line, as it can be pasted. */
export const settingLines = (settings: Settings): string[] =>
  Object.entries(settings).map(([key, value]) => `${key}: ${flow(value)}`);
