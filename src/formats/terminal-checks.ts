// One check on a terminal: as a line, or in full.
import type { CheckResult, Verdict } from '../report/types.ts';
import { type Cell, indent, Layout, type Style, type TerminalOptions } from './layout.ts';
import { adviceOf, evidenceOf, furtherFindings, MARKS } from './wording.ts';

export const VERDICT_STYLES: Record<Verdict, Style> = {
  pass: 'green',
  fail: 'red',
  inconclusive: 'yellow',
  skipped: 'dim',
};

const MARK_WIDTH = 6;
const PROGRESS_ID_WIDTH = 32;
const MOST_FINDINGS = 8;

export function checkLine(layout: Layout, { verdict, summary }: CheckResult, name: Cell, margin = 0): string {
  const mark = { text: MARKS[verdict], style: VERDICT_STYLES[verdict], width: MARK_WIDTH };
  return layout.clipped([indent(margin), mark, name, indent(2)], {
    text: verdict === 'inconclusive' ? `inconclusive: ${summary}` : summary,
    style: verdict === 'pass' || verdict === 'skipped' ? 'dim' : undefined,
  });
}

/** One line of progress, without a line break. */
export function resultLine(result: CheckResult, options: TerminalOptions): string {
  return checkLine(new Layout(options), result, { text: result.id, width: PROGRESS_ID_WIDTH });
}

/** A failed or inconclusive check in full. `alike` are the checks that have exactly the same to say. */
export function checkInFull(
  layout: Layout,
  check: CheckResult,
  alike: CheckResult[] = [],
  ownership: { label: string; text: string }[] = [],
): string[] {
  const margin = indent(MARK_WIDTH);
  const verdict = { text: check.verdict.toUpperCase(), style: VERDICT_STYLES[check.verdict] };
  const findings = furtherFindings(check);
  const more = findings.length - MOST_FINDINGS;
  const evidence = evidenceOf(check).join(' ');
  const advice = adviceOf(check);
  const paragraphs = [
    ...findings.slice(0, MOST_FINDINGS).map((text) => ({ label: 'also: ', text })),
    ...(more > 0 ? [{ label: '', text: `and ${more} more, in the report` }] : []),
    ...(alike.length > 0 ? [{ label: 'likewise: ', text: alike.map(({ id }) => id).join(', ') }] : []),
  ];
  return [
    ...layout.wrapped(
      [verdict, indent(2), { text: check.id, style: 'bold' }, indent(3)],
      { text: check.summary },
      MARK_WIDTH,
    ),
    ...paragraphs.flatMap(({ label, text }) => layout.wrapped([margin, { text: label }], { text })),
    ...(evidence ? layout.wrapped([margin], { text: evidence, style: 'dim' }) : []),
    ...[...(advice ? [advice] : []), ...ownership].flatMap(({ label, text }) =>
      layout.wrapped([margin, { text: `${label}: `, style: 'cyan' }], { text }),
    ),
  ];
}
