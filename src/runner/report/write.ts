// Writes a report and its renderings into a folder, or else somewhere that takes them.

import { existsSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { messageOf, UsageError } from '../../base/errors.ts';
import { renderHtml } from '../../formats/html/page.ts';
import { renderJunit } from '../../formats/junit.ts';
import { renderMarkdown } from '../../formats/markdown.ts';
import { renderSarif, type SarifOptions } from '../../formats/sarif.ts';
import { renderSummary } from '../../formats/summary.ts';
import { writeTogether } from '../../host/atomic.ts';
import { type OutFolder, prepareFolder, restoreFolder } from '../../host/folder.ts';
import { removeTree } from '../../host/remove-tree.ts';
import { FIXED_PLACES } from '../../host/signpost.ts';
import { parseReport } from '../../report/read.ts';
import type { Report } from '../../report/types.ts';
import { describeChecks } from '../describe.ts';

/** A new folder with the files, in the first place that takes them. `clean` leaves it alone. */
function rescue(files: Record<string, string>): string | null {
  for (const place of new Set([tmpdir(), ...FIXED_PLACES])) {
    let folder: string | undefined;
    try {
      folder = mkdtempSync(join(place, 'sandproof-evidence-'));
      writeTogether(prepareFolder(folder), files);
      return folder;
    } catch {
      if (folder) removeTree(realpathSync(folder), 0);
    }
  }
  return null;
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
export function writeReport(
  report: Report,
  out: string | OutFolder,
  contractFile?: string | null,
  name = 'report.json',
): string[] {
  const folder = typeof out === 'string' ? out : out.shown;
  const text = `${JSON.stringify(report, null, 2)}\n`;
  // A report that no later command can open is no evidence.
  parseReport(JSON.parse(text), `what was to be written to ${join(folder, name)}`);
  const files = {
    [name]: text,
    'report.md': renderMarkdown(report),
    'summary.md': renderSummary(report, { reportFile: join(folder, name) }),
    'report.html': renderHtml(report),
    'report.sarif': renderSarif(report, sarifOptions(contractFile)),
    'junit.xml': renderJunit(report),
  };
  try {
    return writeTogether(typeof out === 'string' ? prepareFolder(out) : restoreFolder(out), files);
  } catch (error) {
    const elsewhere = rescue(files);
    const kept = elsewhere ? `This run's evidence is in ${elsewhere}` : 'No temporary folder took the evidence either';
    const stale = existsSync(join(folder, 'report.json')) ? `; do not rely on what is in ${folder}` : '';
    throw new UsageError(`${messageOf(error)}\n${kept}${stale}`);
  }
}
