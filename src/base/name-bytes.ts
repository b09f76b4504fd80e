// A file's name is bytes, and need not be UTF-8. As text, each byte that is no part of a character becomes one of the
// private characters U+F780 to U+F7FF, so that the name can be turned back into the same bytes.
import { isUtf8 } from 'node:buffer';

const FIRST = 0xf700;
const STAND_INS = /[\uf780-\uf7ff]/g;
const SEQUENCE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

export const bytesOf = (latin1: string): Buffer => Buffer.from(latin1, 'latin1');

/** From the form in which each character stands for one byte. */
export const nameFrom = (latin1: string): string =>
  latin1.replace(SEQUENCE, (sequence) => {
    const bytes = bytesOf(sequence);
    const isText = isUtf8(bytes) && !bytes.toString().match(STAND_INS);
    return isText ? bytes.toString() : String.fromCharCode(...[...bytes].map((byte) => FIRST + byte));
  });

/** Into that form. */
export const asLatin1 = (name: string): string =>
  name.replace(/\P{ASCII}/gu, (character) =>
    character.match(STAND_INS)
      ? String.fromCharCode(character.charCodeAt(0) - FIRST)
      : Buffer.from(character).toString('latin1'),
  );

export const nameBytes = (name: string): Buffer => bytesOf(asLatin1(name));
