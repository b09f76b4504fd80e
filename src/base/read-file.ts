// Reads a file of the user's within a bound, however an editor or a shell saved it.
import { closeSync, openSync, readSync } from 'node:fs';
import Encoding from 'encoding-japanese';
import { codeOf, messageOf, UsageError } from './errors.ts';
import { plain } from './escape.ts';

const CHUNK = 256 * 1024;

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file',
  EISDIR: 'this is a folder; name the file',
  EACCES: 'no permission to read it',
};

/** Makes the error for a file that cannot be used. */
export type Refuse = (why: string) => UsageError;

export const unreadable =
  (path: string, what: string): Refuse =>
  (why) =>
    new UsageError(plain(`cannot read the ${what} ${path}: ${why}`));

/** In chunks, since a pipe or a device does not tell its size. */
export function readBytes(path: string, refuse: Refuse, mostMib = 32): Buffer {
  const chunks: Buffer[] = [];
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, 'r');
    for (let size = 0; size <= mostMib * 2 ** 20; ) {
      const chunk = Buffer.allocUnsafe(CHUNK);
      const length = readSync(descriptor, chunk);
      if (length === 0) return Buffer.concat(chunks);
      chunks.push(Buffer.from(chunk.subarray(0, length)));
      size += length;
    }
  } catch (error) {
    throw refuse(CAUSES[codeOf(error) ?? ''] ?? messageOf(error));
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
  throw refuse(`it is larger than ${mostMib} MiB`);
}

/** UTF-8 or UTF-16, with or without a byte-order mark. Bytes that are neither become U+FFFD. */
export function decodeText(bytes: Buffer): string {
  const encoding = Encoding.detect(bytes.subarray(0, 2), ['UTF16BE', 'UTF16LE']) || 'UTF8';
  return new TextDecoder(encoding.replace('UTF', 'utf-')).decode(bytes).replace(/^\ufeff+/, '');
}
