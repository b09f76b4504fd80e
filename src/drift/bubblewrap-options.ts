// Splits bubblewrap's options from the rest of a command line.
import { posix } from 'node:path';

export interface Option {
  name: string;
  values: string[];
  /** From the `--size` before it. */
  size: string | null;
  /** As written, with any `--size` and `--perms` that apply to it. */
  words: string[];
}

const TAKES: [RegExp, number][] = [
  [/^--overlay$/, 3],
  [/^--((ro-|dev-)?bind(-try|-fd|-data)?|file|symlink|chmod|setenv)$/, 2],
  [/^--(args|argv0|userns2?|pidns|uid|gid|hostname|chdir|unsetenv|lock-file|[a-z-]+-fd|remount-ro)$/, 1],
  [/^--((exec|file)-label|proc|dev|tmpfs|mqueue|dir|seccomp|cap-(add|drop)|perms|size)$/, 1],
  [/^--(overlay-src|tmp-overlay|ro-overlay)$/, 1],
];

export function splitBubblewrap(command: string[]): { options: Option[]; rest: string[] } {
  const start = command.findIndex((word) => posix.basename(word) === 'bwrap') + 1;
  if (start === 0) return { options: [], rest: command };
  const options: Option[] = [];
  let [next, from] = [start, start];
  let size: string | null = null;
  for (let name = command[next]; name && /^--./.test(name); name = command[next]) {
    const count = TAKES.find(([pattern]) => pattern.test(name ?? ''))?.[1] ?? 0;
    const values = command.slice(next + 1, next + 1 + count);
    next += 1 + count;
    if (name === '--size') size = values[0] ?? null;
    if (name === '--size' || name === '--perms') continue;
    options.push({ name, values, size, words: command.slice(from, next) });
    [from, size] = [next, null];
  }
  return { options, rest: [...command.slice(0, start), ...command.slice(from)] };
}
