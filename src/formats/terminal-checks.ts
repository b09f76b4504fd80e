// Checks on a terminal: one as a line, or several as an item to act on.
import type { CheckResult, Verdict } from '../report/types.ts';
import { type Cell, indent, type Layout, type Style } from './layout.ts';
import { headlineOf, type Item, idsOf, labelOf } from './ranking.ts';
import { adviceOf, evidenceOf, furtherFindings, MARKS } from './wording.ts';

export const VERDICT_STYLES: Record<Verdict, Style> = {
  pass: 'green',
  fail: 'red',
  inconclusive: 'yellow',
  skipped: 'dim',
};

const MARK_WIDTH = 6;
const LABEL_WIDTH = 10;
const HEADLINE_WIDTH = 42;
const MOST_FINDINGS = 8;
const MARGIN = indent(LABEL_WIDTH);

type Labelled = { label: string; text: string };

export function checkLine(layout: Layout, { verdict, summary }: CheckResult, name: Cell, margin = 0): string {
  const mark = { text: MARKS[verdict], style: VERDICT_STYLES[verdict], width: MARK_WIDTH };
  return layout.clipped([indent(margin), mark, name, indent(2)], {
    text: verdict === 'inconclusive' ? `inconclusive: ${summary}` : summary,
    style: verdict === 'pass' || verdict === 'skipped' ? 'dim' : undefined,
  });
}

const labelled = (layout: Layout, { label, text }: Labelled): string[] =>
  layout.wrapped([MARGIN, { text: `${label}: `, style: 'cyan' }], { text });

function heading(layout: Layout, item: Item): string[] {
  const [lead] = item;
  const ids = { text: idsOf(item), style: 'dim' } as const;
  const style = VERDICT_STYLES[lead.verdict];
  if (lead.verdict !== 'fail')
    return layout.wrapped([{ text: 'INCONCLUSIVE  ', style }], { text: ids.text }, LABEL_WIDTH);
  const label = { text: labelOf(lead).toUpperCase(), style, width: LABEL_WIDTH };
  const headline = { text: headlineOf(lead), style: 'bold', width: HEADLINE_WIDTH } as const;
  const before = [label, headline, indent(2)];
  return layout.fits(before, lead.id)
    ? layout.wrapped(before, ids)
    : [...layout.wrapped([label], headline), ...layout.wrapped([MARGIN], ids)];
}

/** All that one check of an item saw. */
function inFull(layout: Layout, check: CheckResult, named: boolean): string[] {
  const findings = furtherFindings(check);
  const more = findings.length - MOST_FINDINGS;
  const evidence = evidenceOf(check).join(' ');
  return [
    ...layout.wrapped([MARGIN], { text: named ? `${check.id}: ${check.summary}` : check.summary }),
    ...findings.slice(0, MOST_FINDINGS).flatMap((text) => layout.wrapped([MARGIN, { text: 'also: ' }], { text })),
    ...(more > 0 ? [layout.line(MARGIN, { text: `and ${more} more, in the report` })] : []),
    ...(evidence ? layout.wrapped([MARGIN], { text: evidence, style: 'dim' }) : []),
  ];
}

function inBrief(layout: Layout, check: CheckResult): string[] {
  const more = furtherFindings(check).length;
  return layout.wrapped([MARGIN], { text: more > 0 ? `${check.summary} (and ${more} more)` : check.summary });
}

/** `bare` leaves out what showed it, where the screen has no room for that. */
export type Detail = 'bare' | 'brief' | 'full';

/** What a job could do, what showed it, and what to do about it. */
export function itemLines(layout: Layout, item: Item, detail: Detail, ownership: Labelled[] = []): string[] {
  const [lead] = item;
  const advice = adviceOf(lead);
  const ownStep = ({ next }: CheckResult): string[] =>
    next && next !== lead.next ? labelled(layout, { label: 'next', text: next }) : [];
  return [
    ...heading(layout, item),
    ...(detail === 'full'
      ? item.flatMap((check) => [...inFull(layout, check, item.length > 1), ...ownStep(check)])
      : []),
    ...(detail === 'brief' ? inBrief(layout, lead) : []),
    ...[...(advice ? [advice] : []), ...ownership].flatMap((line) => labelled(layout, line)),
  ];
}

export const untestedLines = (layout: Layout, checks: Item, next: string): string[] =>
  layout.wrapped([{ text: 'UNTESTED', style: 'yellow', width: LABEL_WIDTH }], { text: `${idsOf(checks)}. ${next}` });
