// Writes files so that a reader never finds half of one.
import { renameSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { messageOf, UsageError } from '../errors.ts';
import { Journal } from '../runner/journal.ts';

/** Every file is written in full before the first takes its place, so a full disk leaves the earlier set whole. */
export function writeTogether(folder: string, files: Record<string, string>, mode = 0o644): string[] {
  const entries = Object.entries(files).map(([name, content]) => ({ path: join(folder, name), content }));
  const name = (label: string): string[] => entries.map((_, index) => join(folder, `.${label}-${index}.tmp`));
  Journal.withTemporaries(name, (temporaries) => {
    const each = (action: (temporary: string, file: (typeof entries)[number]) => void): void =>
      entries.forEach((file, index) => {
        try {
          action(temporaries[index] as string, file);
        } catch (error) {
          throw new UsageError(`cannot write ${file.path}: ${messageOf(error)}`);
        }
      });
    each((temporary, { content }) => writeFileSync(temporary, content, { flag: 'wx', flush: true, mode }));
    each((temporary, { path }) => renameSync(temporary, path));
  });
  return entries.map(({ path }) => path);
}

export function writeAtomically(path: string, content: string, mode?: number): void {
  writeTogether(dirname(path), { [basename(path)]: content }, mode);
}
