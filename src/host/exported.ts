import { join } from 'node:path';
import { gunzipSync, constants as zlib } from 'node:zlib';
import { linkTarget, namesIn, readStart, statusOf } from './files.ts';

export interface ExportedEntry {
  /** Relative to the export. An archive's entries continue its path. */
  path: string;
  kind: 'file' | 'folder' | 'link' | 'special';
  /** As it claims to be, holes included. */
  size: number;
  /** The start of a file. */
  content: Buffer;
  target: string | null;
  /** The archive that holds it, if one does. */
  archive: string | null;
}

export interface Exported {
  entries: ExportedEntry[];
  /** False if there was more than the bounds allow, or something could not be read. */
  complete: boolean;
  holds(text: string): boolean;
}

const MOST_ENTRIES = 20_000;
const MOST_DEPTH = 32;
const MOST_READ = 2 ** 20;
const MOST_TOTAL = 64 * 2 ** 20;
const NOTHING: Buffer = Buffer.alloc(0);

function unzipped(content: Buffer): Buffer {
  if (content[0] !== 0x1f || content[1] !== 0x8b) return content;
  try {
    return gunzipSync(content, { maxOutputLength: MOST_READ, finishFlush: zlib.Z_SYNC_FLUSH });
  } catch {
    return content;
  }
}

const TAR_KINDS: Record<string, ExportedEntry['kind']> = {
  file: 'file',
  link: 'file',
  directory: 'folder',
  symlink: 'link',
};

async function archived({ path, content }: ExportedEntry): Promise<ExportedEntry[]> {
  const data = unzipped(content);
  if (data.toString('latin1', 257, 262) !== 'ustar') return [];
  const entries: ExportedEntry[] = [];
  const reader = (await import('tar-stream')).extract();
  reader.end(data);
  try {
    for await (const entry of reader) {
      const { name, type, size = 0, linkname } = entry.header;
      const kind = TAR_KINDS[type ?? ''] ?? 'special';
      const found = {
        path: join(path, name),
        kind,
        size,
        content: NOTHING,
        target: kind === 'link' ? (linkname ?? '') : null,
        archive: path,
      };
      entries.push(found);
      for await (const chunk of entry) found.content = Buffer.concat([found.content, chunk as Buffer]);
    }
  } catch {
    // An archive that is cut short still shows the entries before the cut.
  }
  return entries;
}

function present<T>(value: T | null): T {
  if (value === null) throw new Error('it cannot be read');
  return value;
}

export async function inspectExport(top: string): Promise<Exported> {
  const holds = (text: string): boolean => exported.entries.some(({ content }) => unzipped(content).includes(text));
  const exported: Exported = { entries: [], complete: true, holds };
  let budget = MOST_TOTAL;
  const visit = (path: string, depth: number): void => {
    try {
      if (exported.entries.length >= MOST_ENTRIES || depth > MOST_DEPTH) throw new Error('too much');
      const whole = join(top, path);
      const status = present(statusOf(whole));
      const size = Number(status.size);
      const kind = status.isFile()
        ? 'file'
        : status.isDirectory()
          ? 'folder'
          : status.isSymbolicLink()
            ? 'link'
            : 'special';
      const wanted = kind === 'file' ? Math.min(size, MOST_READ, budget) : 0;
      budget -= wanted;
      if (kind === 'file' && wanted < size) exported.complete = false;
      const target = kind === 'link' ? present(linkTarget(whole)) : null;
      const entry = {
        path,
        kind,
        size: kind === 'file' ? size : 0,
        content: NOTHING,
        target,
        archive: null,
      } satisfies ExportedEntry;
      if (path) exported.entries.push(entry);
      if (wanted > 0) entry.content = present(readStart(whole, wanted));
      if (kind === 'folder')
        for (const name of present(namesIn(whole, MOST_ENTRIES + 1))) visit(join(path, name), depth + 1);
    } catch {
      exported.complete = false;
    }
  };
  visit('', 0);
  for (const entry of [...exported.entries]) exported.entries.push(...(await archived(entry)));
  return exported;
}
