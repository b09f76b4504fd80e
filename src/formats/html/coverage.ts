// What the report does not show: skipped checks, and what must still be trusted.
import type { Report } from '../../report/types.ts';
import { deselected, gapsOf } from '../wording.ts';
import { type Content, html } from './markup.ts';
import { badge, capitalised, code, inventory, table } from './parts.ts';

const names = (ids: string[]): Content => html`<span class="names">${ids.map((id) => [code(id), ' '])}</span>`;

export function notTested(report: Report): Content {
  const rows = gapsOf(report).map(({ reason, ids, summary, next }): Content[] => [
    badge('skipped', capitalised(reason)),
    names(ids),
    [summary, next && html`<p class="quiet">Next: ${next}</p>`],
  ]);
  const left = deselected(report).map(({ id }) => id);
  if (left.length > 0) rows.push([badge('skipped', 'Deselected'), names(left), 'not selected for this run']);
  return table(['Reason', 'Checks', 'Why'], rows);
}

export function assumptions(report: Report): Content {
  return inventory(
    report.assumptions.map(({ promise, remains }) => [capitalised(promise), remains]),
    'card',
  );
}
