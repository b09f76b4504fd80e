import { compareReports } from '../comparison/compare-reports.ts';
import type { Comparison } from '../comparison/types.ts';
import { findReports } from '../evidence/find.ts';
import { readReport } from '../evidence/read.ts';
import { EXIT } from '../evidence/status.ts';
import { renderComparison } from '../formats/comparison.ts';
import { renderComparisonMarkdown } from '../formats/comparison-markdown.ts';
import { json } from '../formats/escape.ts';
import { renderComparisonHtml } from '../formats/html/comparison.ts';
import type { TerminalOptions } from '../formats/layout.ts';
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
