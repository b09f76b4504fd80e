// Reads the archives that an exporter may make, as streams, and unpacks nothing to the disk.

import { createReadStream } from 'node:fs';
import { PassThrough, pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { openFile } from './files.ts';

export interface Member {
  name: string;
  kind: 'file' | 'folder' | 'link' | 'special';
  size: number;
  target: string | null;
  /** It must be read to its end before the next member. */
  data: AsyncIterable<Buffer>;
}

const TAR_KINDS: Record<string, Member['kind']> = { file: 'file', link: 'file', directory: 'folder', symlink: 'link' };
/** By the top bits of a Unix mode, which a zip file need not have. */
const ZIP_KINDS: Record<number, Member['kind']> = { 0: 'file', 8: 'file', 4: 'folder', 10: 'link' };

async function* ofTar(path: string, compressed: boolean): AsyncGenerator<Member> {
  const reader = (await import('tar-stream')).extract();
  const file = createReadStream('', { fd: openFile(path) });
  pipeline(file, compressed ? createGunzip() : new PassThrough(), reader, () => 'the reader throws it too');
  for await (const data of reader) {
    const { name, type, size = 0, linkname } = data.header;
    const kind = TAR_KINDS[type ?? ''] ?? 'special';
    yield { name, kind, size, target: kind === 'link' ? (linkname ?? '') : null, data: data as Member['data'] };
  }
}

async function* ofZip(path: string): AsyncGenerator<Member> {
  const { fromFdPromise } = (await import('yauzl')).default;
  const zip = await fromFdPromise(openFile(path), { autoClose: true, decodeStrings: false });
  for await (const entry of zip.eachEntry()) {
    const name = String(entry.fileName);
    const kind = name.endsWith('/') ? 'folder' : (ZIP_KINDS[entry.externalFileAttributes >>> 28] ?? 'special');
    yield { name, kind, size: entry.uncompressedSize, target: null, data: await zip.openReadStreamPromise(entry) };
  }
}

/** None unless it is a tar or zip file. `start` are its first bytes, and `inflated` those behind any gzip. */
export function membersOf(path: string, inflated: Buffer, start: Buffer): AsyncIterable<Member> | [] {
  if (start.toString('latin1', 0, 4) === 'PK\x03\x04') return ofZip(path);
  return inflated.toString('latin1', 257, 262) === 'ustar' ? ofTar(path, start[0] === 0x1f) : [];
}
