import { expect, test } from 'vitest';
import { guardLine, markdown, plain } from './escape.ts';

test.each(['café 日本語', '[::1]:80', '::1 and ::ffff:10.0.0.1', 'std::vector', 'a\\b'])(
  '%s is left as it is',
  (text) => {
    expect(plain(text)).toBe(text);
  },
);

test('what cannot be shown is spelt out, once', () => {
  const shown = plain('a\x1b[1m\n\u202e ::warning::b ##[group]');
  expect(shown).toBe('a\\x1b[1m\\n\\u{202e} :\\:warning::b ##\\[group]');
  expect(plain(shown)).toBe(shown);
});

test('no line starts like a workflow command', () => {
  expect(guardLine('  :: x::y')).toBe('  :\\: x::y');
});

test.each([
  ['- a', '\\- a'],
  ['1. a', '1\\. a'],
  ['    code', 'code'],
  ['www.example.com @someone', 'www\\.example.com \\@someone'],
])('%j starts no block and no link in Markdown', (text, expected) => {
  expect(markdown(text)).toBe(expected);
});
