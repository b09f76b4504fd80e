// Writes a report and its renderings so that a reader never finds half of a file.
import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  mkdtempSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { describeChecks } from '../checks/describe.ts';
import { codeOf, messageOf, UsageError } from '../errors.ts';
import { renderHtml } from '../formats/html/page.ts';
import { renderJunit } from '../formats/junit.ts';
import { renderMarkdown } from '../formats/markdown.ts';
import { renderSarif, type SarifOptions } from '../formats/sarif.ts';
import { Journal } from '../runner/journal.ts';
import { FIXED_PLACES } from '../runner/signpost.ts';
import type { Report } from './report.ts';

/** Every file is written in full before the first takes its place, so a full disk leaves the earlier set whole. */
function writeTogether(folder: string, files: Record<string, string>, mode = 0o644): string[] {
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

/** A new folder with the files, in the first place that takes them. `clean` leaves it alone. */
function rescue(files: Record<string, string>): string | null {
  for (const place of new Set([tmpdir(), ...FIXED_PLACES])) {
    let folder: string | undefined;
    try {
      folder = mkdtempSync(join(place, 'sandproof-evidence-'));
      writeTogether(folder, files);
      return folder;
    } catch {
      if (folder) rmSync(folder, { recursive: true, force: true });
    }
  }
  return null;
}

// Node's own recursive mkdir never returns where a folder refuses new entries with ENOENT, as /proc does.
function makeFolder(folder: string): void {
  if (existsSync(folder)) return;
  makeFolder(dirname(folder));
  try {
    mkdirSync(folder);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
}

/** Called before a run too, so that its evidence is not lost at the end. */
export function prepareFolder(folder: string): void {
  try {
    makeFolder(resolve(folder));
    if (!statSync(folder).isDirectory()) throw new Error('it is not a folder');
    accessSync(folder, constants.W_OK);
  } catch (error) {
    throw new UsageError(`cannot write reports to ${folder}: ${messageOf(error)}`);
  }
}

/** A scanner resolves paths in the repository, for which the working folder stands. One outside it has no place there. */
export function sarifOptions(contractFile?: string | null): SarifOptions {
  const path = contractFile ? relative('.', contractFile) : undefined;
  return { descriptions: describeChecks(), contractFile: path?.startsWith('../') ? undefined : path };
}

/**
 * Gives the paths that it wrote, report.json first. SARIF results point to `contractFile`. If the folder does not take
 * them, the error says where they went.
 */
export function writeReport(report: Report, folder: string, contractFile?: string | null): string[] {
  const files = {
    'report.json': `${JSON.stringify(report, null, 2)}\n`,
    'report.md': renderMarkdown(report),
    'report.html': renderHtml(report),
    'report.sarif': renderSarif(report, sarifOptions(contractFile)),
    'junit.xml': renderJunit(report),
  };
  try {
    prepareFolder(folder);
    return writeTogether(folder, files);
  } catch (error) {
    const elsewhere = rescue(files);
    const kept = elsewhere ? `This run's evidence is in ${elsewhere}` : 'No temporary folder took the evidence either';
    const stale = existsSync(join(folder, 'report.json')) ? `; do not rely on what is in ${folder}` : '';
    throw new UsageError(`${messageOf(error)}\n${kept}${stale}`);
  }
}
