// Takes a pasted `docker run` or `podman run` apart, as the client itself would.
import { basename } from 'node:path';
import { UsageError } from '../../errors.ts';
import { plain } from '../../formats/escape.ts';
import { type Option, readOptions } from './command-line-options.ts';
import { wrapperAt } from './command-line-prefix.ts';
import { GLOBAL_FLAGS, RUN_ALIASES, RUN_FLAGS } from './flags.ts';

export { describePrefix, type PrefixDescription } from './command-line-prefix.ts';

export interface EngineFlag {
  /** The canonical long name, without dashes. */
  name: string;
  /** For a boolean flag, null when it is on and `false` when it is off, however either was written. */
  value: string | null;
}

export interface EngineCommand {
  prefix: string[];
  /** The program and its global flags. */
  client: string[];
  program: 'docker' | 'podman';
  /** `run`, or `container run`. */
  verb: string[];
  flags: EngineFlag[];
  image: string;
  /** The words after the image. */
  command: string[];
}

function flagOf({ name, value, apart }: Option, program: string): EngineFlag {
  const refuse = (cause: string): never => {
    throw new UsageError(plain(`${program} run: ${cause}`));
  };
  if (name === '' || name.startsWith('-')) refuse(`${name || '--='} is not a flag; a long flag starts with two dashes`);
  if (/\s/.test(name))
    refuse(`--${name.split(/\s/)[0]} and what follows it are one word; remove the quotes around them`);
  if (RUN_FLAGS.takesValue(name)) {
    if (value === null || (apart && /^--[a-z]/.test(value))) refuse(`--${name} needs a value, as in --${name}=VALUE`);
    return { name: RUN_ALIASES.get(name) ?? name, value };
  }
  if (value === null || /^(1|t|true)$/i.test(value)) return { name, value: null };
  return /^(0|f|false)$/i.test(value) ? { name, value: 'false' } : refuse(`--${name} takes only true or false`);
}

function parseAt(words: string[], start: number): EngineCommand | null {
  const program = basename(words[start] ?? '');
  if (program !== 'docker' && program !== 'podman') return null;
  const verbStart = readOptions(words, start + 1, GLOBAL_FLAGS).end;
  const runAt = words[verbStart] === 'container' ? verbStart + 1 : verbStart;
  if (words[runAt] !== 'run') return null;

  const { options, end } = readOptions(words, runAt + 1, RUN_FLAGS);
  const flags = options.map((option) => flagOf(option, program));
  const image = words[end];
  if (!image?.trim() || image === '{workload}') {
    const last = options.at(-1);
    const hint = last?.apart ? `, since --${last.name} takes the word after it as its value` : '';
    throw new UsageError(plain(`${program} run: no image is named${hint}; put the image after the flags`));
  }
  return {
    prefix: words.slice(0, start),
    client: words.slice(start, verbStart),
    program,
    verb: words.slice(verbStart, runAt + 1),
    flags,
    image,
    command: words.slice(end + 1),
  };
}

/** Null unless the words run a container: alone, behind `sudo`, `env` or `timeout`, or with `anyPrefix` behind anything. */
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
