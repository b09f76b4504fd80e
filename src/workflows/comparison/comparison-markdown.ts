// Checks by backend as Markdown.

import { markdown } from '../../base/escape.ts';
import { joinBlocks, list, section, table } from '../../formats/markdown-parts.ts';
import {
  assumptionLines,
  CONTRACTS_DIFFER,
  caveatLines,
  contractLines,
  headline,
  LEGEND,
  markOf,
  OVERVIEW,
} from './comparison-wording.ts';
import type { Comparison } from './types.ts';

export function renderComparisonMarkdown(comparison: Comparison): string {
  const { columns, rows, reasons, deselected } = comparison;
  const names = columns.map(({ name }) => markdown(name));
  const overview = OVERVIEW.map(([label, value]) => [label, ...columns.map((column) => String(value(column)))]);
  const blocks = [
    '# Checks by backend',
    headline(comparison),
    section(2, CONTRACTS_DIFFER, list(contractLines(comparison))),
    table(['', ...names], overview),
    section(
      2,
      'Checks',
      reasons.length > 0 ? LEGEND : '',
      table(
        ['Check', ...names],
        rows.map(({ id, cells }) => [id, ...cells.map(markOf)]),
      ),
    ),
    section(2, 'Reasons', reasons.map(({ text }, index) => `${index + 1}. ${markdown(text)}`).join('\n')),
    section(2, 'Selected in no run', markdown(deselected.join(', '))),
    section(2, 'To bear in mind', list(caveatLines(comparison))),
    section(2, 'Still assumed', list(assumptionLines(comparison))),
  ];
  return `${joinBlocks(blocks)}\n`;
}
