// Finds a contract file and reads it as text, however an editor saved it.
import { createReadStream, existsSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { codeOf, messageOf, UsageError } from '../errors.ts';
import { MOST_BYTES, TOO_LARGE } from './bounds.ts';
import { refusal } from './problems.ts';

const NAMES = ['sandproof.yaml', 'sandproof.yml', 'sandproof.json'];

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file',
  EISDIR: `this is a folder; name the file, such as ${NAMES[0]}`,
  EACCES: 'no permission to read it',
};

export function findContractFile(cwd: string): string | undefined {
  const found = NAMES.filter((name) => existsSync(join(cwd, name)));
  if (found.length > 1) throw new UsageError(`found ${found.join(' and ')}; remove one, or choose one with -c`);
  return found[0];
}

/** Without a byte-order mark, UTF-16 shows by the zero byte of its first character. */
export function encodingOf([first, second]: Buffer): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  return (first === 0xfe && second === 0xff) || first === 0 ? 'utf-16be' : 'utf-8';
}

export async function readContractText(path: string, name: string): Promise<string> {
  // Read as a stream, since a pipe or a device does not tell its size.
  const bytes = await buffer(createReadStream(path, { end: MOST_BYTES })).catch((error: unknown) => {
    throw refusal([{ name, message: CAUSES[codeOf(error) ?? ''] ?? messageOf(error) }]);
  });
  if (bytes.length > MOST_BYTES) throw refusal([{ name, message: TOO_LARGE }]);
  const text = new TextDecoder(encodingOf(bytes))
    .decode(bytes)
    .replace(/^\ufeff+/, '')
    .replace(/\r\n?/g, '\n');
  const undecoded = text.search(/[\0\ufffd]/);
  if (undecoded === -1) return text;
  const position = {
    line: text.slice(0, undecoded).split('\n').length,
    col: undecoded - text.lastIndexOf('\n', undecoded),
  };
  throw refusal([{ name, position, message: 'this is not UTF-8 or UTF-16 text; save the file as UTF-8' }]);
}
