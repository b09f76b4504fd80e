// The pieces that several sections share. Those that hold a list are empty when the list is.
import type { CheckResult, Report, Verdict } from '../../report/types.ts';
import { type Content, html, isEmpty, type Markup } from './markup.ts';

/** Each verdict has a shape of its own, so that none is told by colour alone. */
const SHAPES: Record<Verdict, Markup> = {
  pass: html`<circle cx="8" cy="8" r="7"/><path d="m4.8 8.3 2.2 2.2 4.2-4.8"/>`,
  fail: html`<rect class="solid" x="1" y="1" width="14" height="14" rx="2.5"/><path class="cut" d="m5 5 6 6m0-6-6 6"/>`,
  inconclusive: html`<path d="M8 1.3 15.2 14.5H.8zM8 6.2v3.6m0 2.3v.1"/>`,
  skipped: html`<circle cx="8" cy="8" r="7" stroke-dasharray="1 3.4"/><path d="M5.5 8h5"/>`,
};

const WORDS: Record<Verdict, string> = { pass: 'Pass', fail: 'Fail', inconclusive: 'Inconclusive', skipped: 'Skipped' };

export const icon = (verdict: Verdict): Markup =>
  html`<svg class="icon ${verdict}" viewBox="0 0 16 16" aria-hidden="true">${SHAPES[verdict]}</svg>`;

export const badge = (verdict: Verdict, text = WORDS[verdict]): Markup =>
  html`<span class="badge ${verdict}">${icon(verdict)}${text}</span>`;

export const code = (text: string): Markup => html`<code>${text}</code>`;

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const list = (entries: Content[]): Content =>
  entries.length > 0 && html`<ul>${entries.map((entry) => html`<li>${entry}</li>`)}</ul>`;

export const titled = (title: string, body: Content): Content => !isEmpty(body) && html`<h3>${title}</h3>${body}`;

/** Labels beside their values. A label without a value is left out. */
export function inventory(entries: [Content, Content][], kind = ''): Content {
  const rows = entries
    .filter(([, value]) => !isEmpty(value))
    .map(([label, value]) => html`<div><dt>${label}</dt><dd>${value}</dd></div>`);
  return rows.length > 0 && html`<dl class="inventory ${kind}">${rows}</dl>`;
}

/** On a phone each row becomes a block, whose cells are named by `data-label`. */
export function table(heads: string[], rows: Content[][]): Content {
  const cells = (row: Content[]): Content =>
    row.map((cell, column) => html`<td data-label="${heads[column]}"><div>${cell}</div></td>`);
  return (
    rows.length > 0 &&
    html`<div class="card flush"><table>
      <thead><tr>${heads.map((head) => html`<th scope="col">${head}</th>`)}</tr></thead>
      <tbody>${rows.map((row) => html`<tr>${cells(row)}</tr>`)}</tbody>
    </table></div>`
  );
}

export const fold = (summary: Content, body: Content, open = false): Markup =>
  html`<details class="card"${open && html` open`}><summary>${summary}</summary><div class="body">${body}</div></details>`;

/** By position, so that no text of the report becomes an address. */
export const anchorOf = (kind: 'check' | 'timeline', { checks }: Report, check: CheckResult): string =>
  `${kind}-${checks.indexOf(check) + 1}`;

/** Where a value lies between 0 and `whole`, as an SVG length. */
export function percent(value: number, whole: number): string {
  const share = whole > 0 ? Math.min(1, Math.max(0, value / whole)) : 0;
  return `${Number((share * 100).toFixed(2))}%`;
}
