// Reads stored JSON within bounds, and says what is wrong with it.

import { messageOf } from './errors.ts';
import { decodeText, type Refuse, readBytes, unreadable } from './read-file.ts';

const MOST_DEPTH = 100;
/** Each costs far more memory than its text. A report as a run writes it reaches the size first. */
const MOST_VALUES = 2_000_000;

/** Why the text is past the bounds, before it is parsed. */
function excessIn(text: string): string | null {
  let depth = 0;
  let values = 0;
  let quoted = false;
  for (let at = 0; at < text.length && depth <= MOST_DEPTH; at++) {
    const character = text[at];
    if (character === '"') quoted = !quoted;
    else if (quoted) at += character === '\\' ? 1 : 0;
    else if (character === ',') values++;
    else if (character === '}' || character === ']') depth--;
    else if (character === '{' || character === '[') {
      depth++;
      values++;
    }
  }
  if (depth > MOST_DEPTH) return `it is nested more than ${MOST_DEPTH} levels deep`;
  return values > MOST_VALUES ? `it holds more than ${MOST_VALUES.toLocaleString('en')} values` : null;
}

/** What people and their tools leave in JSON. No string can span a line, so none of these is inside one. */
const SLIPS: [RegExp, string][] = [
  [/^<{7} /m, 'the marker of a merge conflict'],
  [/^```/m, 'the fence of a Markdown code block'],
  [/^[ \t]{0,200}(\/[/*]|#)/m, 'a comment'],
  [/,\r?\n\s{0,200}[}\]]/, 'a comma after the last entry'],
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer in place of the file'],
];

/** The parser's own message quotes the file, which may be a key that was named by mistake. */
function whyNotJson(text: string, error: unknown): string {
  const lineAt = (offset: number): number => text.slice(0, offset).replace(/[^\n]+/g, '').length + 1;
  for (const [pattern, slip] of SLIPS) {
    const at = text.search(pattern);
    if (at >= 0) return `it is not JSON (line ${lineAt(at)} has ${slip})`;
  }
  const position = Number(/at position (\d+)/.exec(messageOf(error))?.[1] ?? Number.NaN);
  if (/end of JSON|Unterminated/.test(messageOf(error)) || position >= text.trimEnd().length) {
    return 'it is not JSON: it ends too early';
  }
  return `it is not JSON${position >= 0 ? ` (line ${lineAt(position)})` : ''}`;
}

export function parseStored(bytes: Buffer, refuse: Refuse): unknown {
  const text = decodeText(bytes);
  const problem = text.trim() === '' ? 'it is empty' : excessIn(text);
  if (problem) throw refuse(problem);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw refuse(text.includes('\ufffd') ? 'it is not UTF-8 or UTF-16 text' : whyNotJson(text, error));
  }
}

/** The JSON in a file. `what` names it in errors, as in "baseline". */
export const readStored = (path: string, what: string): unknown =>
  parseStored(readBytes(path, unreadable(path, what)), unreadable(path, what));
