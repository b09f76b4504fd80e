import { json } from '../base/escape.ts';
import type { TerminalOptions } from '../formats/layout.ts';
import { findReports } from '../report/find.ts';
import { readReport } from '../report/read.ts';
import { EXIT } from '../report/status.ts';
import { compareReports } from '../workflows/comparison/compare-reports.ts';
import { renderComparison } from '../workflows/comparison/comparison.ts';
import { renderComparisonMarkdown } from '../workflows/comparison/comparison-markdown.ts';
import { renderComparisonHtml } from '../workflows/comparison/html.ts';
import type { Comparison } from '../workflows/comparison/types.ts';
import { deliver } from './deliver.ts';

export interface CompareFlags {
  format: keyof typeof FORMATS;
  out?: string;
}

const FORMATS = {
  terminal: renderComparison,
  markdown: renderComparisonMarkdown,
  html: renderComparisonHtml,
  json,
} satisfies Record<string, (comparison: Comparison, options: TerminalOptions) => string>;

export function compareCommand(paths: string[], { format, out }: CompareFlags): number {
  const files = findReports(paths);
  const comparison = compareReports(files.map((file) => readReport(file)));
  deliver((terminal) => FORMATS[format](comparison, terminal), out, files);
  return EXIT.ok;
}
