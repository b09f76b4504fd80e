// Lays reports side by side. Pure.

import { groupBy } from '../../base/distinct.ts';
import { PROMISES } from '../../contract/names.ts';
import { SKIP_REASONS } from '../../formats/wording.ts';
import type { CheckResult, Report } from '../../report/types.ts';
import { columnsOf } from './columns.ts';
import type { Comparison, ComparisonCell, ComparisonRow } from './types.ts';

function reasonOf(result: CheckResult | undefined): string {
  if (!result) return 'the report does not have this check';
  const { verdict, reason, summary } = result;
  const text = summary.trim() || 'the report gives no reason';
  return verdict === 'skipped' && reason ? `${SKIP_REASONS[reason]}: ${text}` : text;
}

function assumptionsOf(reports: Report[], names: string[]): Comparison['assumptions'] {
  const stated = reports.flatMap(({ assumptions }, index) =>
    assumptions.map(({ promise, remains }) => ({ promise, remains, column: names[index] ?? '' })),
  );
  return groupBy(stated, ({ promise, remains }) => `${promise} ${remains}`).map((group) => {
    const columns = [...new Set(group.map(({ column }) => column))];
    return {
      promise: group[0].promise,
      remains: group[0].remains,
      columns: columns.length < names.length ? columns : null,
    };
  });
}

export function compareReports(reports: Report[]): Comparison {
  const results = reports.map(({ checks }) => new Map(checks.map((check) => [check.id, check])));
  const reasons: Comparison['reasons'] = [];
  const numbers = new Map<string, number>();

  function cellOf(result: CheckResult | undefined): ComparisonCell {
    if (result?.verdict === 'pass') return { verdict: 'pass', summary: result.summary, reason: null };
    const [verdict, text] = [result?.verdict ?? 'skipped', reasonOf(result)];
    const key = `${verdict} ${text}`;
    const reason = numbers.get(key) ?? reasons.push({ verdict, text });
    numbers.set(key, reason);
    return { verdict, summary: text, reason };
  }

  function rowOf({ id, promise, title }: CheckResult): ComparisonRow {
    const cells = results.map((byId) => cellOf(byId.get(id)));
    const split = ['pass', 'fail'].every((wanted) => cells.some(({ verdict }) => verdict === wanted));
    return { id, promise, title, split, cells };
  }

  const checks = groupBy(
    reports.flatMap((report) => report.checks),
    ({ id }) => id,
  ).sort(([a], [b]) => PROMISES.indexOf(a.promise) - PROMISES.indexOf(b.promise));
  const isSelected = (group: CheckResult[]): boolean =>
    group.some(({ verdict, reason }) => verdict !== 'skipped' || reason !== 'deselected');
  const columns = columnsOf(reports);
  return {
    columns,
    rows: checks.filter(isSelected).map(([check]) => rowOf(check)),
    reasons,
    deselected: checks.filter((group) => !isSelected(group)).map(([{ id }]) => id),
    assumptions: assumptionsOf(
      reports,
      columns.map(({ name }) => name),
    ),
  };
}
