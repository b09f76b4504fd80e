// Command lines as words. Nothing here or later runs a shell.
import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { UsageError } from '../base/errors.ts';
import { splitWords } from '../base/words.ts';
import { quoted } from './problems.ts';
import { type Line, linesOf, namesHostFiles, patternsIn } from './shell-lines.ts';
import { checkPastedWord, NeedsShell, withoutShellSyntax } from './shell-syntax.ts';

/** Where a command runs. A launcher runs on the host too, and is the only one that may be wrapped over lines. */
export type Runs = 'launcher' | 'host' | 'sandbox';

/** None of these starts the words after it, so a line that begins with one is not the start of a launcher. */
const PREPARES = /^(cd|chmod|chown|cp|echo|export|ln|mkdir|mv|rm|rmdir|rsync|set|touch|umask)$/;

const programOf = ({ text }: Line): string => basename(/^(?:sudo\s+)?(\S*)/.exec(text)?.[1] ?? '');

function secondCommand([first, ...later]: Line[], runs: Runs): Line | undefined {
  if (!first || runs !== 'launcher' || PREPARES.test(programOf(first))) return later[0];
  return /^(docker|podman)$/.test(programOf(first))
    ? later.find((line) => programOf(line) === programOf(first) && /\s/.test(line.text))
    : undefined;
}

function splitLine(command: string, cwd: string, runs: Runs): string[] {
  const lines = linesOf(command);
  const second = secondCommand(lines, runs);
  if (second)
    throw new NeedsShell(
      `line ${second.number} of the command starts a second command, and there is no shell to run it; move the lines into a script, or end the line before it with \\ if they are one command`,
    );
  const words = splitWords(withoutShellSyntax(command));
  if (!words) throw new UsageError('a quote in the command is never closed');
  const pattern = lines
    .flatMap(({ text }) => patternsIn(text))
    .find((word) => (runs === 'sandbox' ? !/^-|:\/\//.test(word) : namesHostFiles(word, cwd)));
  if (pattern)
    throw new NeedsShell(
      `there is no shell to expand ${quoted(pattern)}; move the line into a script, or quote the word to pass it on as it is`,
    );
  return words;
}

/** A string, or a list's only word unless that names a file in `cwd`. Null for a list of words. */
export function asOneText(command: string | string[], cwd: string): string | null {
  if (typeof command === 'string') return command;
  const [only = ''] = command;
  return command.length === 1 && /\s/.test(only) && !existsSync(resolve(cwd, only)) ? only : null;
}

/** A text is split as a shell would split it. Whatever else a shell would make of it is refused. */
export function splitCommand(command: string | string[], cwd = '.', runs: Runs = 'launcher'): string[] {
  const text = asOneText(command, cwd);
  const words = text === null ? [...command] : splitLine(text, cwd, runs);
  if (!words[0]) throw new UsageError('the command is empty');
  const variable = /^([A-Za-z_]\w*)=/.exec(words[0])?.[1];
  if (variable)
    throw new NeedsShell(`there is no shell to set ${variable}; start the command with env ${variable}=...`);
  words.forEach(checkPastedWord);
  return words;
}

/** As YAML gives it, where a word may be a number. */
export type WrittenCommand = string | (string | number | boolean)[];

export const asWritten = (value: WrittenCommand): string | string[] =>
  Array.isArray(value) ? value.map(String) : value;
