// `sudo`, `env`, `timeout` and our own supervisor in front of an engine's client.
import { basename } from 'node:path';
import { SUPERVISOR_FILE } from '../../base/names.ts';
import { type Option, readOptions } from '../../base/options.ts';
import { WRAPPER_FLAGS } from './flags.ts';

interface Wrapper {
  name: keyof typeof WRAPPER_FLAGS;
  /** The program and its options. */
  words: string[];
  options: Option[];
  /** `NAME=value` words, or the duration of `timeout`. */
  operands: string[];
  /** The index of the program that it runs. */
  end: number;
}

export interface PrefixDescription {
  /** `sudo` and its options, or nothing. */
  sudo: string[];
  /** Set by `env` or `sudo`. */
  environment: Record<string, string>;
  /** In milliseconds. */
  timeout: number | null;
}

const MILLISECONDS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export function wrapperAt(words: string[], start: number): Wrapper | null {
  const program = basename(words[start] ?? '');
  const name = program === SUPERVISOR_FILE ? 'timeout' : program;
  if (name !== 'sudo' && name !== 'env' && name !== 'timeout') return null;
  const { options, end: afterOptions } = readOptions(words, start + 1, WRAPPER_FLAGS[name]);
  let end = afterOptions;
  if (name === 'timeout') end++;
  else while (/^([^=/]+=|-$)/.test(words[end] ?? '')) end++;
  return { name, words: words.slice(start, afterOptions), options, operands: words.slice(afterOptions, end), end };
}

/** `timeout 0` sets none. */
function durationOf(word = ''): number | null {
  const [, amount, unit] = /^([\d.]+)([smhd]?)$/.exec(word) ?? [];
  return Math.round(Number(amount) * (MILLISECONDS[unit ?? ''] ?? 1000)) || null;
}

function changeEnvironment(environment: Map<string, string>, { name, options, operands }: Wrapper): void {
  for (const option of name === 'env' ? options : []) {
    if (option.name === '-i' || option.name === 'ignore-environment') environment.clear();
    if (option.name === 'unset') environment.delete(option.value ?? '');
  }
  for (const operand of operands) {
    const sign = operand.indexOf('=');
    if (sign === -1) environment.clear();
    else environment.set(operand.slice(0, sign), operand.slice(sign + 1));
  }
}

/** Words that belong to none of the three are passed over. */
export function describePrefix(prefix: string[]): PrefixDescription {
  const environment = new Map<string, string>();
  let sudo: string[] = [];
  let timeout: number | null = null;
  for (let at = 0; at < prefix.length; ) {
    const wrapper = wrapperAt(prefix, at);
    at = wrapper?.end ?? at + 1;
    if (wrapper?.name === 'timeout') {
      const duration = durationOf(wrapper.operands[0]);
      if (duration !== null && (timeout === null || duration < timeout)) timeout = duration;
    } else if (wrapper) {
      if (wrapper.name === 'sudo') sudo = wrapper.words;
      changeEnvironment(environment, wrapper);
    }
  }
  return { sudo, environment: Object.fromEntries(environment), timeout };
}

/** The words less each `timeout` and its duration, which is compared as a limit. Its options stay. */
export function withoutTimeout(words: string[]): string[] {
  const gone = words.flatMap((_, at) => {
    const wrapper = wrapperAt(words, at);
    if (wrapper?.name !== 'timeout') return [];
    return basename(words[at] ?? '') === SUPERVISOR_FILE ? [wrapper.end - 1] : [at, wrapper.end - 1];
  });
  return words.filter((_, at) => !gone.includes(at));
}

/** The words less our supervisor, which takes nothing but a `run`. */
export function withoutSupervisor(words: string[]): string[] {
  const at = words.findIndex((word) => basename(word) === SUPERVISOR_FILE);
  return at === -1 ? words : words.toSpliced(at, 2);
}
