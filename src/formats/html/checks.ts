// Every check, by promise.
import type { CheckResult, Report } from '../../report/types.ts';
import { byPromise, evidenceOf } from '../wording.ts';
import { type Content, html, type Markup } from './markup.ts';
import { badge, capitalised, code, inventory } from './parts.ts';

function row(check: CheckResult): Markup {
  return html`<details class="check">
    <summary>${badge(check.verdict)} ${code(check.id)} <span class="result">${check.summary}</span></summary>
    ${inventory([
      ['Promised', check.title],
      ['Judges', `the ${check.subject}`],
      ['Evidence', capitalised(evidenceOf(check).join(' '))],
    ])}
  </details>`;
}

export function allChecks(report: Report): Content {
  return byPromise(report.checks).map(([promise, checks]) => {
    const owner = report.configuration.declared.owners?.[promise]?.owner;
    return html`<h3 id="promise-${promise}">${capitalised(promise)} ${owner && html`<span class="quiet">owner: ${owner}</span>`}</h3>
      <div class="card flush">${checks.map(row)}</div>`;
  });
}
