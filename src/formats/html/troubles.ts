// Failed and inconclusive checks in full: what was promised, what was seen, and what to do.
import type { CheckResult, Report, Verdict } from '../../report/types.ts';
import { adviceOf, evidenceOf, furtherFindings, ranChecks } from '../wording.ts';
import { type Content, html, type Markup } from './markup.ts';
import { anchorOf, badge, capitalised, code, inventory, list } from './parts.ts';

function inFull(report: Report, check: CheckResult): Markup {
  const advice = adviceOf(check);
  const duty = check.verdict === 'fail' ? report.configuration.declared.owners?.[check.promise] : undefined;
  const known = report.drift?.known.includes(check.id) && html`<span class="tag">already in the baseline</span>`;
  const timeline = check.events.length > 0 && html`<a href="#${anchorOf('timeline', report, check)}">Timeline</a>`;
  return html`<article class="card edged ${check.verdict}" id="${anchorOf('check', report, check)}">
    <h3>${badge(check.verdict)} ${code(check.id)} ${known}</h3>
    <p class="lead">${check.summary}</p>
    ${inventory([
      ['Also', list(furtherFindings(check))],
      ['Promised', `${check.title} (judges the ${check.subject})`],
      ['Evidence', [capitalised(evidenceOf(check).join(' ')), timeline && [' ', timeline]]],
      ['Owner', duty?.owner],
      ['Response', duty?.response],
    ])}
    ${advice && inventory([[capitalised(advice.label), advice.text]], 'advice')}
  </article>`;
}

export function troubles(report: Report, verdict: Extract<Verdict, 'fail' | 'inconclusive'>): Content {
  return ranChecks(report)
    .filter((check) => check.verdict === verdict)
    .map((check) => inFull(report, check));
}
