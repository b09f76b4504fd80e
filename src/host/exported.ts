import { join } from 'node:path';
import { gunzipSync, constants as zlib } from 'node:zlib';
import { type Member, membersOf } from './archives.ts';
import { linkTarget, namesIn, readStart, statusOf } from './files.ts';

export interface ExportedEntry {
  /** Relative to the export. An archive's entries continue its path. */
  path: string;
  kind: Member['kind'];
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
const MOST_UNPACKED = 2 ** 30;
const MOST_ARCHIVES = 8;
const NOTHING: Buffer = Buffer.alloc(0);

function unzipped(content: Buffer): Buffer {
  if (content[0] !== 0x1f || content[1] !== 0x8b) return content;
  try {
    return gunzipSync(content, { maxOutputLength: MOST_READ, finishFlush: zlib.Z_SYNC_FLUSH });
  } catch {
    return content;
  }
}

/** As far as the bounds allow, and whether that was all of it. */
async function archived(
  top: string,
  { path, content }: ExportedEntry,
  most: number,
): Promise<[ExportedEntry[], boolean]> {
  const entries: ExportedEntry[] = [];
  let [passed, kept, whole] = [0, 0, true];
  try {
    for await (const { name, data, ...member } of membersOf(
      join(top, path),
      unzipped(content.subarray(0, 65_536)),
      content,
    )) {
      const found = { ...member, path: join(path, name), content: NOTHING, archive: path };
      passed += member.size;
      if (entries.push(found) > most || passed > MOST_UNPACKED) return [entries, false];
      for await (const chunk of data) {
        const fits = found.content.length < MOST_READ && kept < MOST_TOTAL;
        if (fits) found.content = Buffer.concat([found.content, chunk]);
        kept += fits ? chunk.length : 0;
        whole &&= fits;
      }
      // A zip file keeps a link's target as its content.
      if (found.kind === 'link') found.target ??= found.content.toString();
    }
  } catch {
    // An archive that is cut short still shows the entries before the cut.
  }
  return [entries, whole];
}

function present<T>(value: T | null): T {
  if (value === null) throw new Error('it cannot be read');
  return value;
}

function kindOf(status: NonNullable<ReturnType<typeof statusOf>>): ExportedEntry['kind'] {
  if (status.isFile()) return 'file';
  if (status.isDirectory()) return 'folder';
  return status.isSymbolicLink() ? 'link' : 'special';
}

export async function inspectExport(top: string, most = MOST_ENTRIES): Promise<Exported> {
  const holds = (text: string): boolean => exported.entries.some(({ content }) => unzipped(content).includes(text));
  const exported: Exported = { entries: [], complete: true, holds };
  let budget = MOST_TOTAL;
  const visit = (path: string, depth: number): void => {
    try {
      if (exported.entries.length >= most || depth > MOST_DEPTH) throw new Error('too much');
      const whole = join(top, path);
      const status = present(statusOf(whole));
      const size = Number(status.size);
      const kind = kindOf(status);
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
      if (kind === 'folder') for (const name of present(namesIn(whole, most + 1))) visit(join(path, name), depth + 1);
    } catch {
      exported.complete = false;
    }
  };
  visit('', 0);
  let archives = 0;
  for (const entry of [...exported.entries]) {
    const [inside, whole] = archives < MOST_ARCHIVES ? await archived(top, entry, most) : [[], false];
    archives += Math.sign(inside.length);
    exported.entries = inside.length > 0 ? exported.entries.concat(inside) : exported.entries;
    exported.complete &&= whole;
  }
  return exported;
}
