// What every format says about a comparison. Nothing here is escaped yet.

import { groupBy } from '../../base/distinct.ts';
import { formatAmount } from '../../contract/units.ts';
import { settingLine } from '../../formats/drift-wording.ts';
import { MARKS, plural } from '../../formats/wording.ts';
import type { Comparison, ComparisonCell, ComparisonColumn } from './types.ts';

export const LEGEND = '? is inconclusive. A number refers to the reasons below.';

export const markOf = ({ verdict, reason }: ComparisonCell): string =>
  reason === null ? MARKS[verdict] : `${MARKS[verdict]} ${reason}`;

/** The rows above the checks. */
export const OVERVIEW: [label: string, value: (column: ComparisonColumn) => string | number][] = [
  ['Runtime', ({ runtime }) => runtime],
  ['Start-up', ({ startupMs }) => (startupMs === null ? 'did not start' : formatAmount(startupMs, 'milliseconds'))],
  ['Suite', ({ suite }) => suite],
  ['Passed', ({ summary }) => summary.pass],
  ["Of those, on the probe's word", ({ passes }) => passes.probe],
  ['Of those, with no route to try', ({ passes }) => passes.structure],
  ['Failed', ({ summary }) => summary.fail],
  ['Inconclusive', ({ summary }) => summary.inconclusive],
  ['Skipped', ({ summary }) => summary.skipped],
];

export function headline({ columns, rows }: Comparison): string {
  const split = rows.filter((row) => row.split).length;
  const outcome = split > 1 ? `${split} pass in one and fail` : `${split || 'none'} passes in one and fails`;
  const size = `${plural(rows.length, 'check')} in ${plural(columns.length, 'report')}`;
  return columns.length > 1 ? `${size}; ${outcome} in another.` : `${size}.`;
}

/** Each text once, after the columns that it is about. */
const shared = (remarks: { name: string; text: string }[]): string[] =>
  groupBy(remarks, ({ text }) => text).map((group) => `${group.map(({ name }) => name).join(', ')}: ${group[0].text}`);

export const CONTRACTS_DIFFER = 'The contracts differ, so a pass does not mean the same in every column';

/** Columns that differ from the first in the same way share a line. */
export function contractLines({ columns }: Comparison): string[] {
  const differing = columns
    .filter(({ contract }) => contract.length > 0)
    .map(({ name, contract }) => ({
      name,
      text: contract.map((change) => settingLine(change).replace(/^declared\.(contract\.)?/, '')).join('; '),
    }));
  return shared(differing).map((line) => `From ${columns[0]?.name} to ${line}`);
}

export const caveatLines = ({ columns }: Comparison): string[] =>
  shared(columns.flatMap(({ name, caveats }) => caveats.map((text) => ({ name, text }))));

export const assumptionLines = ({ assumptions }: Comparison): string[] =>
  assumptions.map(
    ({ promise, remains, columns }) => `${promise}: ${remains}${columns ? ` (${columns.join(', ')})` : ''}`,
  );
