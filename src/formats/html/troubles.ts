// What needs acting on, in full: what was promised, what was seen, and what to do.
import type { CheckResult, Report } from '../../report/types.ts';
import { headlineOf, type Item, untestedEssentials } from '../ranking.ts';
import { adviceOf, evidenceOf, furtherFindings } from '../wording.ts';
import { type Content, html, type Markup } from './markup.ts';
import { anchorOf, badge, capitalised, code, inventory, list } from './parts.ts';

function seenBy(report: Report, check: CheckResult, lead: CheckResult): Markup {
  const duty = check.verdict === 'fail' ? report.configuration.declared.owners?.[check.promise] : undefined;
  const known = report.drift?.known.includes(check.id) && html`<span class="tag">already in the baseline</span>`;
  const timeline = check.events.length > 0 && html`<a href="#${anchorOf('timeline', report, check)}">Timeline</a>`;
  return html`<div class="seen" id="${anchorOf('check', report, check)}">
    <p class="lead">${code(check.id)} ${check.summary} ${known}</p>
    ${inventory([
      ['Also', list(furtherFindings(check))],
      ['Promised', `${check.title} (judges the ${check.subject})`],
      ['Evidence', [capitalised(evidenceOf(check).join(' ')), timeline && [' ', timeline]]],
      ['Next', check.next !== lead.next && check.next],
      ['Owner', duty?.owner],
      ['Response', duty?.response],
    ])}
  </div>`;
}

function card(report: Report, item: Item): Markup {
  const [lead] = item;
  const advice = adviceOf(lead);
  return html`<article class="card edged ${lead.verdict}">
    <h3>${badge(lead.verdict, lead.severity && capitalised(lead.severity))} ${lead.verdict === 'fail' && headlineOf(lead)}</h3>
    ${item.map((check) => seenBy(report, check, lead))}
    ${advice && inventory([[capitalised(advice.label), advice.text]], 'advice')}
  </article>`;
}

export const troubles = (report: Report, items: Item[]): Content => items.map((item) => card(report, item));

export const essentials = (report: Report): Content =>
  untestedEssentials(report).map(
    ({ checks, next }) => html`<article class="card edged inconclusive">
      <h3>${badge('inconclusive', 'Untested')} <span class="names">${checks.map(({ id }) => [code(id), ' '])}</span></h3>
      ${inventory([['Next', next]], 'advice')}
    </article>`,
  );
