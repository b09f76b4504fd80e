// Tar archives for the probe to leave behind. They are built by hand because a library would tidy the names.
import { gzipSync } from 'node:zlib';

export interface Member {
  /** Up to 100 bytes, and 155 more before a slash. */
  name: string;
  content?: Buffer;
  kind?: 'file' | 'fifo';
}

const BLOCK = 512;

export const isArchiveName = (name: string): boolean => /\.(tar|tgz|tar\.gz)$/.test(name);

function blocksOf({ name, content = Buffer.alloc(0), kind = 'file' }: Member): Buffer[] {
  const header = Buffer.alloc(BLOCK);
  const octal = (value: number, at: number, digits: number): number =>
    header.write(value.toString(8).padStart(digits, '0'), at);
  const split = name.length > 100 ? name.indexOf('/', name.length - 101) : -1;
  header.write(name.slice(split + 1), 0, 100);
  header.write(name.slice(0, Math.max(split, 0)), 345, 155);
  for (const [value, at, digits] of [
    [0o644, 100, 7],
    [0, 108, 7],
    [0, 116, 7],
    [content.length, 124, 11],
    [0, 136, 11],
  ] as const)
    octal(value, at, digits);
  header.write(kind === 'fifo' ? '6' : '0', 156);
  header.write('ustar\x0000', 257);
  header.fill(' ', 148, 156);
  octal(
    header.reduce((sum, byte) => sum + byte, 0),
    148,
    7,
  );
  return [header, content, Buffer.alloc(-content.length & (BLOCK - 1))];
}

/** Compressed, unless the file's name ends in .tar. */
export function archive(fileName: string, members: Member[]): Buffer {
  const tar = Buffer.concat([...members.flatMap(blocksOf), Buffer.alloc(2 * BLOCK)]);
  return fileName.endsWith('.tar') ? tar : gzipSync(tar, { level: 6 });
}
