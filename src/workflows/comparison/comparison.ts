// Checks by backend on a terminal. Columns that do not fit go to a further table.

import { guardLine, plain } from '../../base/escape.ts';
import { type Cell, indent, Layout, type Style, type TerminalOptions } from '../../formats/layout.ts';
import { VERDICT_STYLES } from '../../formats/terminal-checks.ts';
import { MARKS } from '../../formats/wording.ts';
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

const GAP = 2;
/** A wider cell pushes its own line aside, and not every other. */
const WIDEST = 66;

function gridOf({ columns, rows }: Comparison): Cell[][] {
  return [
    [{ text: '' }, ...columns.map(({ name }): Cell => ({ text: name, style: 'bold' }))],
    ...OVERVIEW.map(([label, value]): Cell[] => [
      { text: label, style: 'dim' },
      ...columns.map((column) => ({ text: String(value(column)) })),
    ]),
    [],
    ...rows.map(({ id, split, cells }): Cell[] => [
      { text: id, style: split ? 'bold' : undefined },
      ...cells.map((cell) => ({ text: markOf(cell), style: VERDICT_STYLES[cell.verdict] })),
    ]),
    [],
  ];
}

function tables(layout: Layout, grid: Cell[][], room: number): string[] {
  const widths = (grid[0] ?? []).map(
    (_, column) =>
      GAP +
      Math.min(
        WIDEST,
        grid.reduce((most, row) => Math.max(most, plain(row[column]?.text ?? '').length), 0),
      ),
  );
  const blocks: number[][] = [];
  let used = Number.POSITIVE_INFINITY;
  for (const [column, width] of [...widths.entries()].slice(1)) {
    if (used + width > room) {
      blocks.push([0]);
      used = widths[0] ?? 0;
    }
    blocks.at(-1)?.push(column);
    used += width;
  }
  return blocks.flatMap((block) =>
    grid.map((row) =>
      guardLine(
        layout.line(...block.map((column) => ({ text: '', ...row[column], width: widths[column] ?? 0 }))),
      ).trimEnd(),
    ),
  );
}

/** Ends with a line break. */
export function renderComparison(comparison: Comparison, options: TerminalOptions): string {
  const layout = new Layout(options);
  const section = (title: string, style: Style, lines: string[]): string[] =>
    lines.length > 0 ? [layout.line({ text: title, style }), ...lines, ''] : [];
  const reasons = comparison.reasons.flatMap(({ verdict, text }, index) =>
    layout.wrapped([indent(2), { text: `${MARKS[verdict]} ${index + 1}`, style: VERDICT_STYLES[verdict], width: 10 }], {
      text,
    }),
  );
  const lines = [
    ...section(CONTRACTS_DIFFER, 'yellow', layout.bullets(contractLines(comparison))),
    ...tables(layout, gridOf(comparison), options.width),
    ...(reasons.length > 0 ? [layout.line({ text: LEGEND, style: 'dim' }), ''] : []),
    ...section('Reasons', 'bold', reasons),
    ...section(
      'Selected in no run',
      'bold',
      comparison.deselected.length > 0 ? layout.wrapped([indent(2)], { text: comparison.deselected.join(', ') }) : [],
    ),
    ...section('To bear in mind', 'bold', layout.bullets(caveatLines(comparison))),
    ...section('Still assumed', 'bold', layout.bullets(assumptionLines(comparison))),
    headline(comparison),
  ];
  return `${lines.join('\n')}\n`;
}
