// Placeholders in a pod template.

import { isMap } from '../../base/json.ts';
import { expand } from '../../contract/placeholders.ts';

/** Fields that take a number, which a placeholder alone may give. */
const NUMERIC = /Seconds$/;

/** In a list, {workload} alone becomes the probe's words. */
export function fill<T>(template: T, values: Record<string, string | string[]>): T {
  const filled = (value: unknown, key: string): unknown => {
    if (typeof value === 'string') {
      const text = expand([value], values).join(' ');
      return NUMERIC.test(key) && /^\{limit\.\w+\}$/.test(value) ? Math.ceil(Number(text)) : text;
    }
    if (Array.isArray(value))
      return value.flatMap((item) => (typeof item === 'string' ? expand([item], values) : [filled(item, '')]));
    if (!isMap(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, filled(item, name)]));
  };
  return filled(template, '') as T;
}
