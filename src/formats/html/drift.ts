// How the run differs from its baseline. A changed verdict stands beside the settings that explain it.
import type { Direction, Drift, Json, Report, SettingChange, Verdict, VerdictChange } from '../../evidence/report.ts';
import { type Content, html, type Markup } from './markup.ts';
import { badge, code, facts, list, table, titled } from './parts.ts';

const ABSENT = html`<span class="quiet">absent</span>`;

const DIRECTIONS: Record<Direction, Markup> = {
  weaker: html`<span class="badge fail">↓ Weaker</span>`,
  stronger: html`<span class="badge pass">↑ Stronger</span>`,
  neutral: html`<span class="badge skipped">Neutral</span>`,
};

const shown = (value: Json): Markup => (value === null ? ABSENT : code(JSON.stringify(value)));
const verdictOf = (verdict: Verdict | null): Markup => (verdict === null ? ABSENT : badge(verdict));

function verdictRow(change: VerdictChange, { settings }: Drift): Content[] {
  const causes = settings
    .filter(({ field }) => change.explainedBy.includes(field))
    .map((setting) => html`<p>${code(setting.field)}: ${shown(setting.old)} → ${shown(setting.new)}</p>`);
  return [
    [code(change.id), change.regression && html` <span class="tag">fails the gate</span>`],
    verdictOf(change.old),
    verdictOf(change.new),
    [change.summary, change.newTargets.length > 0 && html`<p>New: ${change.newTargets.join(', ')}</p>`, causes],
  ];
}

function settingRow(change: SettingChange): Content[] {
  return [code(change.field), shown(change.old), shown(change.new), DIRECTIONS[change.direction]];
}

export function drift({ drift: found }: Report): Content {
  if (!found) return false;
  const { baseline, reasons, verdicts, settings, known } = found;
  const verdict = reasons.length > 0 ? 'fail' : 'pass';
  const verdictRows = verdicts.map((change) => verdictRow(change, found));
  return html`<div class="card edged ${verdict}">
      <h3>${badge(verdict, reasons.length > 0 ? 'The gate fails' : 'The gate passes')}</h3>
      ${list(reasons)}
      ${verdicts.length + settings.length === 0 && html`<p>No verdict and no setting has changed.</p>`}
      ${facts([
        ['Baseline', html`${baseline.name}, ${code(baseline.fingerprint)}`],
        ['Already known', known.join(', ')],
      ])}
    </div>
    ${titled('Changed verdicts', table(['Check', 'Was', 'Now', 'Why'], verdictRows))}
    ${titled('Changed settings', table(['Setting', 'Was', 'Now', 'Direction'], settings.map(settingRow)))}`;
}
