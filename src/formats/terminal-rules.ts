// An agent's rules on a terminal, a line each, and the settings to add.
import type { Report } from '../report/types.ts';
import { indent, type Layout, type Style } from './layout.ts';
import { agentNotes, type RuleWording, rankedRules } from './rule-wording.ts';

const STYLES: Record<RuleWording['mark'], Style> = { open: 'red', partly: 'yellow', untested: 'dim', holds: 'green' };

export function ruleLines(layout: Layout, report: Report): string[] {
  const rules = rankedRules(report);
  const width = Math.min(44, Math.max(0, ...rules.map(({ rule }) => rule.length)));
  return [...new Set(report.rules?.map(({ file }) => file))].flatMap((file) => [
    layout.line({ text: file, style: 'dim' }),
    ...rules
      .filter((rule) => rule.file === file)
      .map(({ mark, rule, text }) =>
        layout.line(
          indent(2),
          { text: mark.toUpperCase(), style: STYLES[mark], width: 10 },
          { text: rule, width },
          indent(2),
          { text, style: STYLES[mark] === 'red' ? undefined : 'dim' },
        ),
      ),
  ]);
}

export const noteLines = (layout: Layout, report: Report): string[] =>
  agentNotes(report).flatMap((text) => layout.wrapped([], { text }));

/** The lines are never wrapped, so that they can be copied. */
export const fixBlocks = (layout: Layout, { agent }: Report): string[][] =>
  (agent?.fixes ?? []).map(({ file, lines, notes }) => [
    layout.line({ text: lines ? `Add to ${file}:` : `For ${file}:`, style: 'cyan' }),
    ...lines
      .split('\n')
      .slice(0, -1)
      .map((text) => layout.line(indent(2), { text }).trimEnd()),
    ...layout.bullets(notes),
  ]);
