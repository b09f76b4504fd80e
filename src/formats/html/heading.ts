// What was tested, and what a reader must know before trusting the verdicts.

import { plainLines } from '../../base/escape.ts';
import { joinWords } from '../../base/words.ts';
import { formatAmount } from '../../contract/units.ts';
import type { Report } from '../../report/types.ts';
import { caveatsOf, countsOf, runtimeOf } from '../wording.ts';
import { type Content, html, type Markup } from './markup.ts';
import { badge, capitalised, code, inventory, list } from './parts.ts';

function warnings(report: Report): Content {
  const { sandbox, run } = report;
  const problem = plainLines(sandbox.problem ?? 'the probe did not answer').map((line) => html`${line}<br>`);
  const entries: [string, Content][] = [
    ['The sandbox did not start', !sandbox.started && html`<code>${problem}</code>`],
    ...caveatsOf(report).map(({ label, text }): [string, Content] => [capitalised(label), text]),
    ['Left behind', run.leftovers.length > 0 && [list(run.leftovers), html`Run <code>sandproof clean</code>.`]],
  ];
  return inventory(entries, 'card edged inconclusive');
}

function gate({ drift }: Report): Content {
  if (!drift) return false;
  const status = drift.reasons.length > 0 ? badge('fail', 'Drift gate fails') : badge('pass', 'Drift gate passes');
  return html`<a href="#drift">${status}</a>`;
}

export function heading(report: Report): Markup {
  const { name, run, sandbox, configuration } = report;
  const counts = countsOf(report)
    .filter(({ verdict, count }) => count > 0 || verdict === 'pass')
    .map(({ verdict, count, text }) => badge(count > 0 ? verdict : 'skipped', text));
  const when = run.startedAt.replace(/T(\d\d:\d\d:\d\d)(\.\d+)?Z$/, ' $1 UTC');
  const took = formatAmount(run.durationMs, 'milliseconds');
  return html`<header>
    <p class="quiet">sandproof report</p>
    <div class="title"><h1>${name}</h1><p class="counts">${counts}${gate(report)}</p></div>
    <p class="command">${code(joinWords(sandbox.command))}</p>
    ${inventory([
      ['Runtime', runtimeOf(report)],
      ['Run', `${when}, ${took}, suite ${run.suite}, seed ${run.seed}, id ${run.id}`],
      ['Fingerprint', code(configuration.fingerprint)],
    ])}
    ${warnings(report)}
  </header>`;
}
