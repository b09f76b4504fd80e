// What `init` and `doctor` print.

import { indent, Layout, type TerminalOptions } from '../../formats/layout.ts';
import type { Diagnosis } from './diagnosis.ts';

const MARK_WIDTH = 9;
const NAME_WIDTH = 18;

export function renderConcerns(concerns: string[], options: TerminalOptions): string {
  const layout = new Layout(options);
  return [layout.line({ text: 'Looks unsafe', style: 'yellow' }), ...layout.bullets(concerns), '', ''].join('\n');
}

export function renderDiagnoses(diagnoses: Diagnosis[], options: TerminalOptions): string {
  const layout = new Layout(options);
  const aside = (label: string, text: string | undefined): string[] =>
    text ? layout.wrapped([indent(MARK_WIDTH + NAME_WIDTH), { text: `${label}: `, style: 'cyan' }], { text }) : [];
  const lines = diagnoses.flatMap(({ name, ok, found, costs, fix }) => [
    ...layout.wrapped(
      [
        { text: ok ? 'ok' : 'limited', style: ok ? 'green' : 'yellow', width: MARK_WIDTH },
        { text: name, width: NAME_WIDTH },
      ],
      { text: found },
    ),
    ...aside('so', costs),
    ...aside('fix', fix),
  ]);
  return `${lines.join('\n')}\n`;
}
