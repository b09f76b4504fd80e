// JSON with placeholders in its strings: a request's body, or a module's options.
import { join } from 'shlex';
import { isMap, type Json } from '../base/json.ts';
import { expand } from './placeholders.ts';

export type Values = Record<string, string | string[]>;

const VARIABLE = /(?<!\$)\{env\.(\w+)\}/g;

/** The names in `{env.NAME}`. */
const variablesIn = (words: string[]): string[] => [
  ...new Set(words.flatMap((word) => [...word.matchAll(VARIABLE)].map(([, name = '']) => name))),
];

/** The value of each `{env.NAME}`, without the line break that a secret from a file brings along. */
export const variableValues = (words: string[], environment: NodeJS.ProcessEnv): Record<string, string> =>
  Object.fromEntries(
    variablesIn(words).map((name) => [
      `env.${name}`,
      Object.hasOwn(environment, name) ? (environment[name] ?? '').trim() : '',
    ]),
  );

export function stringsIn(template: unknown): string[] {
  if (typeof template === 'string') return [template];
  return typeof template === 'object' && template !== null ? Object.values(template).flatMap(stringsIn) : [];
}

/** Words become one line for a shell. */
export const fillText = (text: string, values: Values): string =>
  text === '{workload}' ? join([values.workload ?? []].flat()) : expand([text], values).join('');

/** `{workload}` alone gives a list of words, which an enclosing list takes in. `{limit.*}` alone gives a number. */
export function fill(template: Json, values: Values): Json {
  if (Array.isArray(template)) {
    return template.flatMap((item) => (item === '{workload}' ? fill(item, values) : [fill(item, values)]));
  }
  if (isMap(template))
    return Object.fromEntries(Object.entries(template).map(([key, item]) => [key, fill(item, values)]));
  if (typeof template !== 'string') return template;
  if (template === '{workload}') return expand([template], values);
  const text = fillText(template, values);
  return /^\{limit\.\w+\}$/.test(template) ? Number(text) : text;
}
