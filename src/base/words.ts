// Words as a shell reads and writes them.
import { quote, split } from 'shlex';

/** Null if a quote is never closed. */
export function splitWords(line: string): string[] | null {
  try {
    return split(line);
  } catch {
    return null;
  }
}

/** For display. A shell reads it back as the same words. */
export function joinWords(words: string[]): string {
  const needsNoQuotes = (word: string): boolean =>
    word !== '' && /^[\p{L}\p{N}_@%+=:,./-]*$/u.test(word.replace(/\{[\w.]+\}(?<!\.\.\w*\})|\[redacted(:\w+)?\]/g, ''));
  return words.map((word) => (needsNoQuotes(word) ? word : quote(word))).join(' ');
}
