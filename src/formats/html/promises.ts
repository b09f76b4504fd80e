// The seven promises at a glance. Each shows its worst verdict and its counts, and there is no score.
import { PROMISES, type PromiseName } from '../../contract/names.ts';
import { countVerdicts } from '../../report/status.ts';
import type { Report, Verdict } from '../../report/types.ts';
import { countsOf } from '../wording.ts';
import { html, type Markup } from './markup.ts';
import { badge, capitalised, icon } from './parts.ts';

const WORST_FIRST: Verdict[] = ['fail', 'inconclusive', 'pass', 'skipped'];

export function standing({ fail, inconclusive, pass, skipped }: Record<Verdict, number>): [Verdict, string] {
  if (fail > 0) return ['fail', 'Broken'];
  if (inconclusive > 0) return ['inconclusive', 'Undecided'];
  if (pass === 0) return ['skipped', 'Not tested'];
  return ['pass', skipped > 0 ? 'Held, with gaps' : 'Held'];
}

function tile(report: Report, promise: PromiseName): Markup {
  const checks = report.checks.filter((check) => check.promise === promise);
  const summary = countVerdicts(checks);
  const [verdict, word] = standing(summary);
  const counts = countsOf({ ...report, summary }).filter(({ count }) => count > 0);
  const marks = WORST_FIRST.flatMap((each) => Array.from({ length: summary[each] }, () => icon(each)));
  const name = capitalised(promise);
  return html`<li class="card ${verdict}">
    <h3>${checks.length > 0 ? html`<a href="#promise-${promise}">${name}</a>` : name}</h3>
    ${badge(verdict, word)}
    <p class="marks">${marks}</p>
    <p class="quiet">${counts.map(({ text }) => html`<span>${text}</span> `)}</p>
  </li>`;
}

export const promises = (report: Report): Markup =>
  html`<ul class="promises">${PROMISES.map((promise) => tile(report, promise))}</ul>`;
