// What a pasted command may hold that only a shell, or only a web page, would understand.
import { UsageError } from '../base/errors.ts';
import { quoted } from './problems.ts';

const ODD_SPACE = /[\u00a0\u2000-\u200b\u202f\u2060\u3000\ufeff]/;
const ODD_DASH = /^-?[\u2010-\u2015\u2212]+-?[a-z][\w-]*(?==|$)/i;
const WORKING_FOLDER = /^(\$PWD\b|\$\{PWD\}|\$\(pwd\)|`pwd`)/;
const HOME_FOLDER = /^(\$HOME\b|\$\{HOME\})/;
const EXPANSION = /^(\$\{\w*\}?|\$\(|\$\w+|\$[@*?#!$]|`)/;
const OPERATOR = /^([|&;<>]+|[()])/;
const HERE = "{here}, which is the contract's folder (the working folder when there is no file)";

/** The line would be right if a shell ran it. */
export class NeedsShell extends UsageError {}

function refuseOddSpace(near: string): never {
  const shown = quoted(near.replace(ODD_SPACE, '<here>'));
  throw new UsageError(`${shown} holds a non-breaking or invisible space; type an ordinary space in its place`);
}

function refuseExpansion(rest: string): void {
  const folder = WORKING_FOLDER.exec(rest)?.[0];
  if (folder) throw new NeedsShell(`there is no shell to expand ${folder}; write ${HERE}`);
  const home = HOME_FOLDER.exec(rest)?.[0];
  if (home) throw new NeedsShell(`there is no shell to expand ${home}; write the full path, or one from ${HERE}`);
  const expansion = EXPANSION.exec(rest)?.[0];
  if (expansion) {
    throw new NeedsShell(
      `there is no shell to expand ${quoted(expansion)}; write the value, or put it in single quotes to pass it on as it is`,
    );
  }
}

function refuseUnquoted(rest: string, startsWord: boolean): void {
  const operator = OPERATOR.exec(rest)?.[0];
  if (operator) {
    throw new NeedsShell(
      `there is no shell to run ${quoted(operator)}; move the line into a script, or quote it to pass it on as it is`,
    );
  }
  if (startsWord && /^~(?:[/:\s]|$)/.test(rest)) {
    throw new NeedsShell(`there is no shell to expand ~; write the full path, or one from ${HERE}`);
  }
  if (/^[\u201c\u201d\u2018]/.test(rest)) {
    throw new UsageError(`${rest[0]} is a typographic quote; type a straight one in its place`);
  }
}

/** What stays of a backslash and the character after it. Nothing stays of a line continuation. */
function escapedAs(next: string, quote: string | null, startsWord: boolean): string {
  // YAML folds the line break of a continuation into a space, and editors leave spaces before it.
  if (next === '\n' || (quote === null && (next === '' || (startsWord && /[ \t]/.test(next))))) return '';
  return quote === '"' && /[$`]/.test(next) ? next : `\\${next}`;
}

/** Drops line continuations and comments, and refuses what a shell would have expanded or run. */
export function withoutShellSyntax(command: string): string {
  const line = command.replace(/\r\n?/g, '\n');
  const kept: string[] = [];
  let quote: string | null = null;
  let startsWord = true;
  for (let index = 0; index < line.length; index++) {
    const character = line.charAt(index);
    const rest = line.slice(index, index + 64);
    if (character === '\\' && quote !== "'") {
      const next = line.charAt(++index);
      const escaped = escapedAs(next, quote, startsWord);
      kept.push(escaped);
      startsWord &&= escaped === '';
      continue;
    }
    if (quote === null && startsWord && character === '#') {
      const end = line.indexOf('\n', index);
      index = end === -1 ? line.length : end;
      continue;
    }
    if (quote !== "'") refuseExpansion(rest);
    if (quote === null) {
      if (ODD_SPACE.test(character)) refuseOddSpace(line.slice(Math.max(0, index - 12), index + 1));
      refuseUnquoted(rest, startsWord);
      if (character === '"' || character === "'") quote = character;
    } else if (character === quote) {
      quote = null;
    }
    startsWord = quote === null && /[ \t\n]/.test(character);
    kept.push(character);
  }
  return kept.join('');
}

/** Web pages and word processors swap the spaces and dashes of a command for look-alikes. */
export function checkPastedWord(word: string): void {
  if (word.includes('\0')) throw new UsageError('the command holds a NUL character');
  const dashed = ODD_DASH.exec(word)?.[0];
  if (dashed) throw new UsageError(`${quoted(dashed)} starts with a typographic dash; type - or -- in its place`);
  const at = word.search(ODD_SPACE);
  if (at === -1) return;
  const touchesFlag = /^-[\w-]+$/.test(word.slice(0, at)) || /^--?[a-z]/i.test(word.slice(at + 1));
  if (touchesFlag || at === 0 || at === word.length - 1) refuseOddSpace(word.slice(Math.max(0, at - 24), at + 1));
}
