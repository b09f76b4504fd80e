// The formats of a report, by the names that `render --format` takes.

import type { Report } from '../report/types.ts';
import { renderHtml } from './html/page.ts';
import { renderJunit } from './junit.ts';
import { renderMarkdown } from './markdown.ts';
import { type PrometheusOptions, renderPrometheus } from './prometheus.ts';
import { renderSarif, type SarifOptions } from './sarif.ts';
import { renderSummary, type SummaryOptions } from './summary.ts';
import { renderTerminal, type TerminalOptions } from './terminal.ts';

export const FORMATS = {
  terminal: renderTerminal,
  markdown: renderMarkdown,
  summary: renderSummary,
  prometheus: renderPrometheus,
  junit: renderJunit,
  sarif: renderSarif,
  html: renderHtml,
} satisfies Record<
  string,
  (report: Report, options: TerminalOptions & SarifOptions & SummaryOptions & PrometheusOptions) => string
>;

export type FormatName = keyof typeof FORMATS;
