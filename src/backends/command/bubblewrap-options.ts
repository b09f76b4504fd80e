// Splits bubblewrap's options from the rest of a command line.
import { posix } from 'node:path';
import { BUBBLEWRAP_TAKES } from '../../base/secrets/programs.ts';

export interface Option {
  name: string;
  values: string[];
  /** From the `--size` before it. */
  size: string | null;
  /** As written, with any `--size` and `--perms` that apply to it. */
  words: string[];
}

export function splitBubblewrap(command: string[]): { options: Option[]; rest: string[] } {
  const start = command.findIndex((word) => posix.basename(word) === 'bwrap') + 1;
  if (start === 0) return { options: [], rest: command };
  const options: Option[] = [];
  let [next, from] = [start, start];
  let size: string | null = null;
  for (let name = command[next]; name && /^--./.test(name); name = command[next]) {
    const count = BUBBLEWRAP_TAKES.find(([pattern]) => pattern.test(name ?? ''))?.[1] ?? 0;
    const values = command.slice(next + 1, next + 1 + count);
    next += 1 + count;
    if (name === '--size') size = values[0] ?? null;
    if (name === '--size' || name === '--perms') continue;
    options.push({ name, values, size, words: command.slice(from, next) });
    [from, size] = [next, null];
  }
  return { options, rest: [...command.slice(0, start), ...command.slice(from)] };
}
