import { quote } from 'shlex';

/** For display. A shell reads it back as the same words. */
export function joinWords(words: string[]): string {
  const needsNoQuotes = (word: string): boolean =>
    word !== '' && /^[\p{L}\p{N}_@%+=:,./-]*$/u.test(word.replace(/\{[\w.]+\}(?<!\.\.\w*\})|\[redacted\]/g, ''));
  return words.map((word) => (needsNoQuotes(word) ? word : quote(word))).join(' ');
}
