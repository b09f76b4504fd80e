// `{name}` in a command: which names exist, where each may stand, and how they are filled in.

import { join } from 'shlex';
import { closest } from '../base/suggest.ts';
import { isHosted } from './hosted-types.ts';
import { type HookName, LIMIT_NAMES } from './names.ts';
import type { Contract, Limits } from './types.ts';

export type Place = 'launcher' | 'request' | 'evidence' | 'fault' | HookName;

const PLACEHOLDERS: Record<Place | 'everywhere', readonly string[]> = {
  everywhere: ['here', 'node', 'id', 'tenant', 'state', 'credential'],
  launcher: [
    'workload',
    'code',
    'code.file',
    'probe',
    'input',
    'output',
    'home',
    'workspace',
    'gateway',
    'gateway.port',
  ],
  request: [
    'workload',
    'workload.line',
    'workload.json',
    'code',
    'probe.base64',
    'probe',
    'input',
    'output',
    'home',
    'workspace',
    'gateway',
    'gateway.port',
  ],
  export: ['output', 'destination'],
  effect: ['provider', 'operation'],
  reconcile: ['provider', 'operation'],
  cancel: ['pid'],
  renew: ['pid'],
  stage: ['input', 'output', 'home', 'workspace'],
  cleanup: ['input', 'output', 'home', 'workspace'],
  evidence: [],
  fault: ['pid', 'input', 'output', 'home', 'workspace'],
  reset: ['input', 'output', 'home', 'workspace'],
  gateway: ['port', 'allow', 'provider', 'ca'],
  resolver: ['port', 'allow'],
  grant: ['audience', 'ttl'],
  revoke: ['grant'],
  snapshot: ['pid', 'snapshot'],
  restore: ['snapshot'],
  monitor: ['fault', 'since'],
};

const LIMIT_PLACEHOLDERS = LIMIT_NAMES.map((name) => `limit.${name}`);
const ALL = [...new Set(Object.values(PLACEHOLDERS).flat()), ...LIMIT_PLACEHOLDERS];

// `${name}` belongs to a shell and `{{name}}` to a template.
const BRACES = /(?<!\$)(?!(?<=\{)\{[\w.-]+\}\})\{([a-z][\w.-]*)\}/gi;

const namesIn = (words: string[]): string[] =>
  words.flatMap((word) => [...word.matchAll(BRACES)].map((match) => match[1] ?? ''));

/** Fills in the names that `values` has, once. All other braces stay as they are. */
export function expand(words: string[], values: Record<string, string | string[]>): string[] {
  const lookUp = (name: string): string | string[] | undefined =>
    Object.hasOwn(values, name) ? values[name] : undefined;
  return words.flatMap((word) => {
    const alone = word.startsWith('{') && word.endsWith('}') ? lookUp(word.slice(1, -1)) : undefined;
    return (
      alone ??
      word.replace(BRACES, (braces, name: string) => {
        const value = lookUp(name) ?? braces;
        return Array.isArray(value) ? join(value) : value;
      })
    );
  });
}

export function mentions(words: string[], name: string): boolean {
  return namesIn(words).includes(name);
}

/** The limits that are set, by placeholder name: sizes in bytes and `limit.time` in seconds. */
export function limitValues(limits: Limits): Record<string, string> {
  return Object.fromEntries(
    Object.entries(limits).map(([name, limit]) => [`limit.${name}`, String(name === 'time' ? limit / 1000 : limit)]),
  );
}

const PLACES: Record<string, string> = {
  launcher: 'the sandbox command',
  request: 'a hosted sandbox',
  evidence: 'an evidence command',
  fault: "a drill's fault",
};

const describe = (place: string): string => PLACES[place] ?? `the ${place} hook`;

function problemWith(name: string, place: Place, limitsSet: readonly string[]): string | undefined {
  if (place === 'evidence' && ALL.includes(name) && name !== 'here' && name !== 'node')
    return `{${name}} has no value before a run; an evidence command has {here} and {node}`;
  if (LIMIT_PLACEHOLDERS.includes(name)) {
    const limit = name.slice('limit.'.length);
    return limitsSet.includes(limit) ? undefined : `{${name}} has no value; set contract.limits.${limit}`;
  }
  if (PLACEHOLDERS.everywhere.includes(name) || PLACEHOLDERS[place].includes(name)) return undefined;
  if (place === 'request' && /^env\./i.test(name)) {
    return /^env\.\w+$/.test(name) ? undefined : `{${name}} is not like {env.SANDBOX_TOKEN}`;
  }
  if (ALL.includes(name)) {
    const isLaunchers = PLACEHOLDERS.launcher.includes(name);
    const homes = Object.entries(PLACEHOLDERS).flatMap(([home, names]) =>
      names.includes(name) && !(home === 'request' && isLaunchers) ? describe(home) : [],
    );
    const own = PLACEHOLDERS[place].map((other) => `{${other}}`).join(', ');
    return `{${name}} belongs to ${homes.join(' and ')}; ${describe(place)} has ${own}`;
  }
  // Other programs use braces too, so only a word that starts like one of ours is taken for a slip.
  const alike = ALL.filter((known) => known[0] === name[0]?.toLowerCase());
  // {code} is too near to ordinary words for that.
  const meant =
    name.length > 3
      ? closest(
          name,
          alike.filter((known) => known !== 'code'),
        )
      : undefined;
  if (meant) return `{${name}} is not a placeholder; did you mean {${meant}}?`;
  if (/^limits?\./.test(name)) return `{${name}} is not a placeholder; the limits are ${LIMIT_PLACEHOLDERS.join(', ')}`;
  return undefined;
}

/** Near misses, names that have no value in this place, and limits that are not among `limitsSet`. */
export function placeholderProblems(words: string[], place: Place, limitsSet: readonly string[]): string[] {
  return [...new Set(namesIn(words))].slice(0, 1000).flatMap((name) => problemWith(name, place, limitsSet) ?? []);
}

/** The service's sandboxes use its running proxy, which is never asked. The gateway hook is asked from the host. */
export const gatewayIsApart = ({ sandbox, supervisor }: Contract): boolean =>
  Boolean(supervisor.gateway && isHosted(sandbox)) &&
  !['gateway', 'gateway.port'].some((name) => mentions(sandbox.command ?? [], name));
