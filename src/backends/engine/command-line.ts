// Takes a pasted `run` or `exec` of Docker, Podman or Compose apart, as the client itself would.
import { basename } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { plain } from '../../base/escape.ts';
import { type Option, type OptionTable, readOptions } from '../../base/options.ts';
import { wrapperAt } from './command-line-prefix.ts';
import { COMPOSE_FLAGS, COMPOSE_JOB_FLAGS, EXEC_FLAGS, GLOBAL_FLAGS, RUN_ALIASES, RUN_FLAGS } from './flags.ts';

export { describePrefix, type PrefixDescription } from './command-line-prefix.ts';

export interface EngineFlag {
  /** The canonical long name, without dashes. */
  name: string;
  /** For a boolean flag, null when it is on and `false` when it is off, however either was written. */
  value: string | null;
}

export interface EngineCommand {
  prefix: string[];
  /** The engine's client and its global flags. */
  client: string[];
  /** The words that call Compose, with its global flags. */
  compose: string[] | null;
  /** All words from the program to the action. */
  start: string[];
  program: 'docker' | 'podman';
  action: 'run' | 'exec';
  flags: EngineFlag[];
  /** The image, the container or the service. */
  target: string;
  /** The words after the target. */
  command: string[];
}

function flagOf({ name, value, apart }: Option, table: OptionTable, called: string): EngineFlag {
  const refuse = (cause: string): never => {
    throw new UsageError(plain(`${called}: ${cause}`));
  };
  if (name === '' || name.startsWith('-')) refuse(`${name || '--='} is not a flag; a long flag starts with two dashes`);
  if (/\s/.test(name))
    refuse(`--${name.split(/\s/)[0]} and what follows it are one word; remove the quotes around them`);
  if (table.takesValue(name)) {
    if (value === null || (apart && /^--[a-z]/.test(value))) refuse(`--${name} needs a value, as in --${name}=VALUE`);
    return { name: RUN_ALIASES.get(name) ?? name, value };
  }
  if (value === null || /^(1|t|true)$/i.test(value)) return { name, value: null };
  return /^(0|f|false)$/i.test(value) ? { name, value: 'false' } : refuse(`--${name} takes only true or false`);
}

/** The words that say who is called, and the index of the one that should name the action. */
function callerAt(words: string[], start: number): (Pick<EngineCommand, 'client' | 'compose'> & { at: number }) | null {
  const name = basename(words[start] ?? '');
  if (name === 'docker-compose') {
    const { options, end } = readOptions(words, start + 1, COMPOSE_FLAGS);
    const connection = options.filter((option) => /^(host|context|tls.*)$/.test(option.name));
    return { client: ['docker', ...flagWords(connection)], compose: words.slice(start, end), at: end };
  }
  if (name !== 'docker' && name !== 'podman') return null;
  const { end } = readOptions(words, start + 1, GLOBAL_FLAGS);
  const client = words.slice(start, end);
  if (name !== 'docker' || words[end] !== 'compose') {
    return { client, compose: null, at: words[end] === 'container' ? end + 1 : end };
  }
  const at = readOptions(words, end + 1, COMPOSE_FLAGS).end;
  return { client, compose: words.slice(start, at), at };
}

function parseAt(words: string[], start: number): EngineCommand | null {
  const caller = callerAt(words, start);
  const action = caller && words[caller.at];
  if (!caller || (action !== 'run' && action !== 'exec')) return null;
  const { client, compose, at } = caller;
  const program = basename(client[0] ?? '') === 'podman' ? 'podman' : 'docker';
  const called = `${compose ? 'compose' : program} ${action}`;
  const table = compose ? COMPOSE_JOB_FLAGS : action === 'run' ? RUN_FLAGS : EXEC_FLAGS;

  const { options, end } = readOptions(words, at + 1, table);
  const flags = options.map((option) => flagOf(option, table, called));
  // Podman then chooses the container, and no word names it.
  if (flags.some(({ name }) => name === 'latest')) return null;
  const target = words[end];
  if (!target?.trim() || target === '{workload}') {
    const noun = compose ? 'service' : action === 'run' ? 'image' : 'container';
    const last = options.at(-1);
    const hint = last?.apart ? `, since --${last.name} takes the word after it as its value` : '';
    throw new UsageError(plain(`${called}: no ${noun} is named${hint}; put the ${noun} after the flags`));
  }
  return {
    prefix: words.slice(0, start),
    client,
    compose,
    start: words.slice(start, at + 1),
    program,
    action,
    flags,
    target,
    command: words.slice(end + 1),
  };
}

/** Null unless the words call an engine: alone, behind `sudo`, `env` or `timeout`, or with `anyPrefix` behind anything. */
export function parseEngineCommand(words: string[], anyPrefix: boolean): EngineCommand | null {
  for (let at = 0; at < words.length; ) {
    const parsed = parseAt(words, at);
    if (parsed) return parsed;
    const wrapper = wrapperAt(words, at);
    if (!wrapper && !anyPrefix) break;
    at = wrapper?.end ?? at + 1;
  }
  return null;
}

export function flagWords(flags: EngineFlag[]): string[] {
  return flags.map(({ name, value }) => (value === null ? `--${name}` : `--${name}=${value}`));
}

export function commandWords({ prefix, start, flags, target, command }: EngineCommand): string[] {
  return [...prefix, ...start, ...flagWords(flags), target, ...command];
}

export const flagValue = ({ flags }: EngineCommand, name: string): string | null =>
  flags.findLast((flag) => flag.name === name)?.value ?? null;
