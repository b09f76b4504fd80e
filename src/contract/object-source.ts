// A contract that a program hands over as an object.

import { isMap } from '../base/json.ts';
import { createMeter } from './bounds.ts';
import { refusal, type Source } from './problems.ts';

const NAME = 'contract document';

/** Works on a bounded copy, so the caller's object is never changed. */
export function objectSource(document: unknown): Source {
  const meter = createMeter((message) => {
    throw refusal([{ name: NAME, message }]);
  });
  const copy = (value: unknown, depth: number): unknown => {
    meter(depth, value);
    if (Array.isArray(value)) return Array.from(value, (entry) => copy(entry ?? null, depth + 1));
    if (!isMap(value)) return typeof value === 'bigint' ? String(value) : value;
    const entries = Object.entries(value).filter(([, entry]) => entry !== undefined);
    return Object.fromEntries(entries.map(([key, entry]) => [key, copy(entry, depth + 1)]));
  };
  return { name: NAME, value: copy(document, 0), locate: () => undefined };
}
