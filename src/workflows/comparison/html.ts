// Checks by backend as a page.

import { groupBy } from '../../base/distinct.ts';
import { renderPage } from '../../formats/html/document.ts';
import { type Content, html, type Markup } from '../../formats/html/markup.ts';
import { badge, capitalised, code, list } from '../../formats/html/parts.ts';
import { STYLE } from '../../formats/html/style.ts';
import {
  assumptionLines,
  CONTRACTS_DIFFER,
  caveatLines,
  contractLines,
  headline,
  OVERVIEW,
} from './comparison-wording.ts';
import type { Comparison, ComparisonCell, ComparisonRow } from './types.ts';

// The table scrolls in a frame of its own, so that its headings stay in view.
const MATRIX = `
body { max-width: 92rem; }
.frame { overflow: auto; max-height: 92vh; }
.matrix { display: table; border-collapse: separate; border-spacing: 0; font-size: .875rem; }
.matrix thead { display: table-header-group; }
.matrix tbody { display: table-row-group; }
.matrix tr { display: table-row; }
.matrix :is(th, td) { display: table-cell; min-width: 0; padding: .3rem .6rem; border-top: 1px solid var(--line); overflow-wrap: normal; }
.matrix td::before { content: none; }
.matrix th { background: var(--card); color: var(--ink); font-size: 1em; }
.matrix thead th { position: sticky; top: 0; z-index: 2; padding-block: .6rem; border-top: 0; box-shadow: 0 1px var(--line); font-weight: 600; vertical-align: bottom; }
.matrix tr > :first-child { padding-left: 1rem; }
.matrix .promise > * { background: var(--well); font-weight: 600; }
.matrix .split th { box-shadow: inset 3px 0 var(--fail); }
.matrix .cell { white-space: nowrap; }
.matrix td.fail { background: color-mix(in srgb, var(--fail) 10%, transparent); }
.matrix td.skipped .badge { font-weight: 400; }
.cell a { margin-left: .3rem; font-size: .8em; }
.reasons { padding-left: 3.2rem; }
.reasons li { padding: .1rem .3rem; }
.reasons .badge { margin-right: .6rem; }
.reasons :target { background: var(--well); }
@media screen and (min-width: 42rem) {
  .matrix tr > :first-child { position: sticky; left: 0; z-index: 1; width: 17rem; white-space: nowrap; }
  .matrix thead tr > :first-child { z-index: 3; }
}
@media print { .frame { overflow: visible; max-height: none; } }
`;

const cell = ({ verdict, summary, reason }: ComparisonCell): Markup =>
  html`<td class="cell ${verdict}" title="${summary}">${badge(verdict)}${
    reason !== null && html`<a href="#reason-${reason}" aria-label="Reason ${reason}">${reason}</a>`
  }</td>`;

const row = ({ id, title, split, cells }: ComparisonRow): Markup =>
  html`<tr${split && html` class="split"`}><th scope="row" title="${title}">${code(id)}</th>${cells.map(cell)}</tr>`;

function matrix({ columns, rows }: Comparison): Markup {
  const overview = OVERVIEW.map(
    ([label, value]) =>
      html`<tr><th scope="row">${label}</th>${columns.map((column) => html`<td>${value(column)}</td>`)}</tr>`,
  );
  const promises = groupBy(rows, ({ promise }) => promise).map(
    (group) => html`<tbody>
      <tr class="promise"><th scope="rowgroup">${capitalised(group[0].promise)}</th><td colspan="${columns.length}"></td></tr>
      ${group.map(row)}
    </tbody>`,
  );
  return html`<p class="quiet">A number leads to the reason, and a red edge marks a check that both passes and fails.</p>
    <div class="card flush frame" tabindex="0" role="region" aria-label="Checks by backend"><table class="matrix">
      <thead><tr><th scope="col">Report</th>${columns.map(({ name }) => html`<th scope="col">${name}</th>`)}</tr></thead>
      <tbody>${overview}</tbody>${promises}
    </table></div>`;
}

function reasonList({ reasons }: Comparison): Content {
  const items = reasons.map(
    ({ verdict, text }, index) => html`<li id="reason-${index + 1}">${badge(verdict)}${text}</li>`,
  );
  return items.length > 0 && html`<ol class="card reasons">${items}</ol>`;
}

const card = (lines: Content[]): Content => lines.length > 0 && html`<div class="card">${list(lines)}</div>`;

export function renderComparisonHtml(comparison: Comparison): string {
  const differences = contractLines(comparison);
  const { deselected } = comparison;
  return renderPage({
    title: 'checks by backend',
    style: STYLE + MATRIX,
    header: html`<header>
      <p class="quiet">sandproof comparison</p>
      <h1>Checks by backend</h1>
      <p>${headline(comparison)}</p>
      ${differences.length > 0 && html`<div class="card edged inconclusive"><h3>${CONTRACTS_DIFFER}</h3>${list(differences)}</div>`}
    </header>`,
    sections: [
      { id: 'checks', title: 'Checks', body: matrix(comparison) },
      { id: 'reasons', title: 'Reasons', body: reasonList(comparison) },
      {
        id: 'deselected',
        title: 'Selected in no run',
        body: deselected.length > 0 && html`<div class="card">${deselected.join(', ')}</div>`,
      },
      { id: 'caveats', title: 'To bear in mind', body: card(caveatLines(comparison)) },
      { id: 'assumed', title: 'Still assumed', body: card(assumptionLines(comparison)) },
    ],
    footer: 'Each column holds for its own configuration. The evidence is in each report.json.',
  });
}
