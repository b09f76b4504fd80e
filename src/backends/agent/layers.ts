// What the readers of agents' settings share: picking keys, merging layers, reading flags and making rules.
import { at, isMap, isSame, type Json, listOf, nested, type Settings } from '../../base/json.ts';
import type { Denial, Rule } from './types.ts';

export interface Layer {
  /** Where the user would edit it. */
  file: string;
  settings: Settings;
}

export const COMMAND_LINE = 'the command line';

/** On the stage, a folder and a host that no rule names. */
export const OUTSIDE: Denial = { kind: 'write', what: '/var/outside/file' };
export const UNLISTED: Denial = { kind: 'host', what: 'unlisted.example' };

export const WHY = {
  allows: 'it allows, and denies nothing',
  command: "it is about a command's name, which another name for the same program gets round",
  tool: 'it is about a whole tool, and names no path or host',
  program: 'it is a program of yours, which runs only with --with-hooks and then shows in the other rules',
  setting: 'it names no path or host, and is in force during the other trials',
};

export const ONLY_EXISTING =
  'Its sandbox hides a path only if that exists when a command starts. No setting changes this. Create any denied file or folder that is missing before you start the agent, and accept this finding, which stays.';

/** Later layers win. Lists are joined, unless `replacing`. */
export function merged(layers: Settings[], replacing = false): Settings {
  const merge = (old: Json | undefined, now: Json): Json => {
    if (Array.isArray(old) && Array.isArray(now) && !replacing)
      return [...old, ...now.filter((item) => !old.some((one) => isSame(one, item)))];
    if (!isMap(old) || !isMap(now)) return now;
    return {
      ...old,
      ...Object.fromEntries(Object.entries(now).map(([key, value]) => [key, merge(at(old, key) ?? undefined, value)])),
    };
  };
  return layers.reduce<Json>(merge, {}) as Settings;
}

/** Only the keys that are named, with dots and spaces between them. */
export const picked = (settings: Settings, keys: string): Settings =>
  merged(
    keys.split(/\s+/).flatMap((key): Settings[] => {
      const value = at(settings, ...key.split('.'));
      return value === null ? [] : [nested(key.split('.'), value)];
    }),
  );

/** What `add` has that `settings` lack, or null. */
export function lacking(add: Json, settings: Json): Json {
  if (Array.isArray(add)) {
    const items = add.filter((item) => !listOf(settings).some((one) => isSame(one, item)));
    return items.length > 0 ? items : null;
  }
  if (!isMap(add)) return isSame(add, settings) ? null : add;
  const entries = Object.entries(add)
    .map(([key, value]) => [key, lacking(value, at(settings, key))])
    .filter(([, value]) => value !== null);
  return entries.length > 0 ? Object.fromEntries(entries) : null;
}

/** Each value that is no map, with the keys that lead to it. A list gives its items. */
export function leavesOf(value: Json, keys: string[] = []): { keys: string[]; value: Json }[] {
  if (isMap(value)) return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, [...keys, key]));
  return (Array.isArray(value) ? value : [value]).map((item) => ({ keys, value: item }));
}

export const untested = (text: string, file: string, why: string): Rule => ({ text, file, denies: [], untested: why });

/** The values of these flags, and the other words. With `many`, a flag takes every word up to the next flag. */
export function takeFlag(words: string[], names: string, many = false): { values: string[]; rest: string[] } {
  const [values, rest]: [string[], string[]] = [[], []];
  let wanted = 0;
  for (const word of words) {
    const name = names.split(' ').find((one) => word === one || word.startsWith(`${one}=`));
    if (name && word !== name) values.push(word.slice(name.length + 1));
    if (name) wanted = word === name ? 1 : 0;
    else if (wanted > 0 && !word.startsWith('-')) {
      values.push(word);
      wanted = Number(many);
    } else {
      rest.push(word);
      wanted = 0;
    }
  }
  return { values, rest };
}

/** A name that a pattern of hosts matches. */
export const hostDenial = (pattern: string): Denial => ({
  kind: 'host',
  what: pattern === '*' ? UNLISTED.what : pattern.replace(/\*+/g, 'stand-in').toLowerCase(),
});

/** Whether a command that is allowed by its beginning runs code of the job's choosing, or of the project's. */
export const runsCode = (command: string): boolean =>
  /^(\S*\/)?(\.\/\S+|(ba|z)?sh|python[\d.]*|node|deno|bun|ruby|perl|php|npx|uvx?|make|pytest|tox|mvn|gradle|env|xargs|(npm|pnpm|yarn|cargo|go|poetry)( (run|test|exec|build|install|ci)|:?\s*\*|$))(?![\w-])(?! (--version|-v)$)/.test(
    command,
  );

/** Whether a command that starts so can read or write any file, or call any host. */
export const reachesAnything = (command: string): boolean =>
  runsCode(command) ||
  /^(cp|mv|cat|tee|sed|awk|find|tar|rsync|dd|git|curl|wget|(docker|podman)( (run|compose))?)$/.test(command);
