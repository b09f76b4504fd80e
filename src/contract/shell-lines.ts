// The lines of a text, as a shell would part them, and the file name patterns in them.
import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { splitWords } from '../base/words.ts';

export interface Line {
  /** From 1. */
  number: number;
  /** Without its comment. A line break that is quoted or follows a backslash is part of it. */
  text: string;
  /** The here-documents that follow it, each line with a line break in front. */
  documents: string;
}

const QUOTED = /\\.|'[^']*'|"(?:[^"\\]|\\.)*"/gs;
/** Editors leave spaces between a continuing backslash and the line break. */
const PIECE =
  /(?<=\s)\\[ \t]+\n|\\.|'[^']*'|"(?:[^"\\]|\\.)*"|(?<=^|[\s;&|(])#[^\n]*|<<<|<<-?[ \t]*(?:'[^'\n]+'|"[^"\n]+"|\\?[A-Za-z_][\w.-]*)|./gs;
const WORD = /(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+/gs;
const PATTERN = /[*?]|\[[^\]]+\]/;

export const withoutQuoted = (text: string): string => text.replace(QUOTED, '_');

/** Those that hold something. */
export function linesOf(written: string): Line[] {
  const source = `${written.replace(/\r\n?/g, '\n')}\n`;
  const pieces = new RegExp(PIECE);
  const lines: Line[] = [];
  let [text, endings, number]: [string, string[], number] = ['', [], 1];
  for (let start = 0, piece = pieces.exec(source)?.[0]; piece; piece = pieces.exec(source)?.[0]) {
    if (/^<<[^<]/.test(piece)) endings.push(piece.replace(/^<<-?\s*|['"\\]/g, ''));
    if (piece !== '\n' && !piece.startsWith('#')) text += piece.replace(/^\\[ \t]+\n$/, '\\\n');
    if (piece !== '\n' && pieces.lastIndex < source.length) continue;
    const lineEnd = pieces.lastIndex - 1;
    for (const ending of endings) {
      const rest = source.slice(pieces.lastIndex);
      pieces.lastIndex +=
        new RegExp(`^.*?(?<=^|\\n)\\t*${ending.replace(/\W/g, '\\$&')}\\n`, 's').exec(rest)?.[0].length ?? rest.length;
    }
    if (text.trim()) lines.push({ number, text: text.trim(), documents: source.slice(lineEnd, pieces.lastIndex - 1) });
    number += source.slice(start, pieces.lastIndex).split('\n').length - 1;
    [text, endings, start] = ['', [], pieces.lastIndex];
  }
  return lines;
}

/** The words that a shell would match against file names, without their quotes. */
export const patternsIn = (line: string): string[] =>
  (line.match(WORD) ?? []).flatMap((word) => (PATTERN.test(withoutQuoted(word)) ? (splitWords(word) ?? []) : []));

function namesIn(folder: string): string[] | null {
  try {
    return readdirSync(folder);
  } catch {
    return null;
  }
}

/** Whether it is meant for this machine's files. A shell leaves `--allow *.example.com` or a URL's `?` as it is. */
export function namesHostFiles(pattern: string, cwd: string): boolean {
  if (/^\{[a-z]+\}\/[^?]*\*/.test(pattern)) return true;
  const [, folder = '', name = ''] = /^([^*?[]*\/)?([^/]*)/.exec(pattern) ?? [];
  const names = namesIn(resolve(cwd, folder));
  // A folder that is empty now may have files by the time that the command runs.
  if (folder || !names) return names !== null;
  const parts = name.split(/\*+/).map((part) => part.replace(/\[[^\]]+\]/g, '?').replace(/[^\w?]/g, '\\$&'));
  return name === '*' || names.some((one) => new RegExp(`^${parts.join('.*').replaceAll('?', '.')}$`).test(one));
}
