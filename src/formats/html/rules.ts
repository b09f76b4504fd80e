// An agent's rules, and the settings to add.
import type { Report } from '../../report/types.ts';
import { agentNotes, rankedRules } from '../rule-wording.ts';
import { type Content, html } from './markup.ts';
import { badge, capitalised, code, table } from './parts.ts';

const LOOKS = { open: 'fail', partly: 'fail', untested: 'skipped', holds: 'pass' } as const;

export function rules(report: Report): Content {
  if (!report.agent) return '';
  const rows = rankedRules(report).map(({ mark, rule, file, text }): Content[] => [
    badge(LOOKS[mark], capitalised(mark)),
    code(rule),
    file,
    text,
  ]);
  return [
    table(['Result', 'Rule', 'File', 'How'], rows),
    agentNotes(report).map((note) => html`<p class="quiet">${note}</p>`),
    report.agent.fixes.map(({ file, lines, notes }) => [
      html`<h3>For ${file}</h3>`,
      lines && html`<pre>${lines}</pre>`,
      notes.map((note) => html`<p>${note}</p>`),
    ]),
  ];
}
