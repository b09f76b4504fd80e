// How the run differs from its baseline. A changed verdict stands beside the settings that explain it.
import type { Direction, Drift, Report, SettingChange, Verdict, VerdictChange } from '../../report/types.ts';
import { causesOf, flipsOf, outcomeOf, reasonsOf, settingLine, valuesOf } from '../drift-wording.ts';
import { type Content, html, type Markup } from './markup.ts';
import { badge, code, inventory, list, table, titled } from './parts.ts';

const NOT_RUN = html`<span class="quiet">not run</span>`;

const DIRECTIONS: Record<Direction, Markup> = {
  weaker: html`<span class="badge fail">↓ Weaker</span>`,
  stronger: html`<span class="badge pass">↑ Stronger</span>`,
  unknown: html`<span class="badge inconclusive">? Unknown</span>`,
  neutral: html`<span class="badge skipped">Neutral</span>`,
};

const verdictOf = (verdict: Verdict | null): Markup => (verdict === null ? NOT_RUN : badge(verdict));

function verdictRow(change: VerdictChange, found: Drift): Content[] {
  const causes = causesOf(change, found).map((setting) => html`<p>${code(settingLine(setting))}</p>`);
  return [
    [code(change.id), change.regression && html` <span class="tag">fails the gate</span>`],
    verdictOf(change.old),
    verdictOf(change.new),
    [change.summary, change.newTargets.length > 0 && html`<p>New: ${change.newTargets.join(', ')}</p>`, causes],
  ];
}

function settingRow(change: SettingChange): Content[] {
  return [code(change.field), code(valuesOf(change)), DIRECTIONS[change.direction]];
}

export function drift({ drift: found }: Report): Content {
  if (!found) return false;
  const { baseline, reasons, settings, known } = found;
  const verdict = reasons.length > 0 ? 'fail' : 'pass';
  const verdictRows = flipsOf(found).map((change) => verdictRow(change, found));
  return html`<div class="card edged ${verdict}">
      <h3>${badge(verdict, outcomeOf(found))}</h3>
      ${list([...reasonsOf(found), ...(found.notices ?? [])])}
      ${inventory([
        ['Baseline', html`${baseline.name}, ${code(baseline.fingerprint)}`],
        ['Already known', known.join(', ')],
      ])}
    </div>
    ${titled('Changed verdicts', table(['Check', 'Was', 'Now', 'Why'], verdictRows))}
    ${titled('Changed settings', table(['Setting', 'Change', 'Direction'], settings.map(settingRow)))}`;
}
