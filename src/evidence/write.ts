// Writes a report and its renderings so that a reader never finds half of a file.
import { accessSync, constants, existsSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { describeChecks } from '../checks/describe.ts';
import { codeOf, messageOf, UsageError } from '../errors.ts';
import { renderHtml } from '../formats/html/page.ts';
import { renderJunit } from '../formats/junit.ts';
import { renderMarkdown } from '../formats/markdown.ts';
import { renderSarif, type SarifOptions } from '../formats/sarif.ts';
import type { Report } from './report.ts';

export function writeAtomically(path: string, content: string, mode = 0o644): void {
  const temporary = join(dirname(path), `.${basename(path)}.${process.pid}.tmp`);
  try {
    rmSync(temporary, { force: true });
    writeFileSync(temporary, content, { flag: 'wx', flush: true, mode });
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw new UsageError(`cannot write ${path}: ${messageOf(error)}`);
  }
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

/** Gives the paths that it wrote, report.json first. SARIF results point to `contractFile`. */
export function writeReport(report: Report, folder: string, contractFile?: string | null): string[] {
  prepareFolder(folder);
  const files = {
    'report.json': `${JSON.stringify(report, null, 2)}\n`,
    'report.md': renderMarkdown(report),
    'report.html': renderHtml(report),
    'report.sarif': renderSarif(report, sarifOptions(contractFile)),
    'junit.xml': renderJunit(report),
  };
  return Object.entries(files).map(([name, content]) => {
    writeAtomically(join(folder, name), content);
    return join(folder, name);
  });
}
