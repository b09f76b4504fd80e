import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { nameBytes, nameFrom } from './name-bytes.ts';

test('a name that is text stays as it is', () => {
  const name = '/données/日本語/🙂';
  expect(nameFrom(Buffer.from(name).toString('latin1'))).toBe(name);
});

test('any bytes become well-formed text, and then the same bytes', () => {
  const odd = ['ff', 'c3', 'eda080', 'ef9e80', 'f4908080', 'c0af', 'e282'].map((hex) => Buffer.from(hex, 'hex'));
  for (const bytes of [...odd, ...Array.from({ length: 500 }, () => randomBytes(12))]) {
    const name = nameFrom(bytes.toString('latin1'));
    expect([Buffer.from(name).toString(), nameBytes(name)]).toEqual([name, bytes]);
  }
});
