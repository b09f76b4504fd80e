// The checks themselves, for `checks` and `explain`.
import type { CheckDescription } from '../../checks/check.ts';
import { indent, Layout, type TerminalOptions } from '../../formats/layout.ts';

export function renderCatalogue(checks: CheckDescription[], options: TerminalOptions): string {
  const layout = new Layout(options);
  const width = Math.max(...checks.map(({ id }) => id.length)) + 2;
  return checks
    .map(({ id, title }) => `${layout.line({ text: id, style: 'bold', width }, { text: title })}\n`)
    .join('');
}

export function needsOf({ hooks, folders }: CheckDescription): string[] {
  return [...hooks.map((hook) => `the ${hook} hook`), ...folders.map((folder) => `{${folder}}`)];
}

export function renderExplanation(check: CheckDescription, options: TerminalOptions): string {
  const layout = new Layout(options);
  const rows = {
    promise: check.title,
    method: check.method,
    judges: `the ${check.subject}`,
    needs: needsOf(check).join(', '),
    suites: check.suites.join(', '),
    fix: check.remedy,
    ...check.remedies,
    assumes: check.remains,
  };
  const lines = Object.entries(rows).flatMap(([label, text]) =>
    text ? layout.wrapped([indent(2), { text: label, style: 'dim', width: 12 }], { text }) : [],
  );
  return `${[layout.line({ text: check.id, style: 'bold' }), ...lines].join('\n')}\n`;
}
