// Reads a stored file within bounds, however an editor or a shell saved it.
import { closeSync, openSync, readSync } from 'node:fs';
import { encodingOf } from '../contract/file.ts';
import { codeOf, messageOf, UsageError } from '../errors.ts';
import { plain } from '../formats/escape.ts';

const MOST_MIB = 32;
const MOST_DEPTH = 100;
/** Each costs far more memory than its text. A report as a run writes it reaches the size first. */
const MOST_VALUES = 2_000_000;
const CHUNK = 256 * 1024;

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file',
  EISDIR: 'this is a folder; name the file',
  EACCES: 'no permission to read it',
};

export const unreadable = (path: string, what: string, why: string): UsageError =>
  new UsageError(plain(`cannot read the ${what} ${path}: ${why}`));

/** In chunks, since a pipe or a device does not tell its size. */
export function readBytes(path: string, what: string): Buffer {
  const chunks: Buffer[] = [];
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, 'r');
    for (let size = 0; size <= MOST_MIB * 2 ** 20; ) {
      const chunk = Buffer.allocUnsafe(CHUNK);
      const length = readSync(descriptor, chunk);
      if (length === 0) return Buffer.concat(chunks);
      chunks.push(Buffer.from(chunk.subarray(0, length)));
      size += length;
    }
  } catch (error) {
    throw unreadable(path, what, CAUSES[codeOf(error) ?? ''] ?? messageOf(error));
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
  throw unreadable(path, what, `it is larger than ${MOST_MIB} MiB`);
}

export function decodeText(bytes: Buffer, path: string, what: string): string {
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes).replace(/^\ufeff+/, '');
  } catch {
    throw unreadable(path, what, 'it is not UTF-8 or UTF-16 text');
  }
}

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

export function parseStored(bytes: Buffer, path: string, what: string): unknown {
  const text = decodeText(bytes, path, what);
  if (text.trim() === '') throw unreadable(path, what, 'it is empty');
  const excess = excessIn(text);
  if (excess) throw unreadable(path, what, excess);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw unreadable(path, what, whyNotJson(text, error));
  }
}
