// Writes files so that a reader never finds half of one.
import { existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { messageOf, UsageError } from '../base/errors.ts';
import { inFolder } from './files.ts';
import { type OutFolder, prepareFolder } from './folder.ts';
import { Journal } from './journal.ts';

/** Every file is written in full before the first takes its place, so a full disk leaves the earlier set whole. */
export function writeTogether(
  { shown, real }: OutFolder,
  files: Record<string, string | Buffer>,
  mode = 0o644,
): string[] {
  const names = Object.keys(files);
  const write = (folder: string, temporaries: string[]): void => {
    const drafts = temporaries.map((path) => join(folder, basename(path)));
    const each = (action: (draft: string, name: string) => void): void =>
      names.forEach((name, index) => {
        try {
          action(drafts[index] as string, name);
        } catch (error) {
          throw new UsageError(`cannot write ${join(shown, name)}: ${messageOf(error).replaceAll(folder, real)}`);
        }
      });
    try {
      each((draft, name) => writeFileSync(draft, files[name] ?? '', { flag: 'wx', flush: true, mode }));
      each((draft, name) => renameSync(draft, join(folder, name)));
    } finally {
      for (const draft of drafts) if (existsSync(draft)) rmSync(draft);
    }
  };
  Journal.withTemporaries(
    (label) => names.map((_, index) => join(real, `.${label}-${index}.tmp`)),
    // Reports are rendered and signed on other systems too, where no sandbox runs.
    (paths) => (process.platform === 'linux' ? inFolder(real, (folder) => write(folder, paths)) : write(real, paths)),
  );
  return names.map((name) => join(shown, name));
}

export function writeAtomically(path: string, content: string, mode?: number): void {
  writeTogether(prepareFolder(dirname(path)), { [basename(path)]: content }, mode);
}
