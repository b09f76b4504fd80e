// Command lines as words. Nothing here or later runs a shell.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { UsageError } from '../base/errors.ts';
import { splitWords } from '../base/words.ts';
import { checkPastedWord, NeedsShell, withoutShellSyntax } from './shell-syntax.ts';

function splitLine(command: string): string[] {
  const words = splitWords(withoutShellSyntax(command));
  if (!words) throw new UsageError('a quote in the command is never closed');
  return words;
}

function wordsOf(command: string | string[], cwd: string): string[] {
  if (typeof command === 'string') return splitLine(command);
  const [only] = command;
  const isWholeLine = command.length === 1 && only !== undefined && /\s/.test(only) && !existsSync(resolve(cwd, only));
  return isWholeLine ? wordsOf(only, cwd) : [...command];
}

/** A string is split as a shell would split it. So is a list's only word, unless it names a file in `cwd`. */
export function splitCommand(command: string | string[], cwd = '.'): string[] {
  const words = wordsOf(command, cwd);
  if (!words[0]) throw new UsageError('the command is empty');
  const variable = /^([A-Za-z_]\w*)=/.exec(words[0])?.[1];
  if (variable)
    throw new NeedsShell(`there is no shell to set ${variable}; start the command with env ${variable}=...`);
  words.forEach(checkPastedWord);
  return words;
}
