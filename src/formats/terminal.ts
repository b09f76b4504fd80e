// A report for a terminal: one screen with the worst first, or with --verbose every check.

import { groupBy } from '../base/distinct.ts';
import { joinWords } from '../base/words.ts';
import { formatAmount } from '../contract/units.ts';
import type { Report } from '../report/types.ts';
import { type Cell, indent, Layout, type Style, type TerminalOptions } from './layout.ts';
import { ownershipOf } from './owners.ts';
import { failures, type Item, openQuestions, untestedEssentials } from './ranking.ts';
import { checkLine, type Detail, itemLines, untestedLines, VERDICT_STYLES } from './terminal-checks.ts';
import { driftLines } from './terminal-drift.ts';
import { fixBlocks, noteLines, ruleLines } from './terminal-rules.ts';
import * as say from './wording.ts';
import { noticesOf } from './wording.ts';

export type { TerminalOptions } from './layout.ts';

/** Lines that belong together. An empty line separates one block from the next. */
type Block = string[];

/** The lines of one screen, less the two that `run` adds. */
const SCREEN = 43;

const label = (text: string, style: Style = 'dim'): Cell[] => [indent(2), { text, style, width: 14 }];

function titled(layout: Layout, title: string, lines: string[], style: Style = 'bold'): Block {
  return lines.length > 0 ? [layout.line({ text: title, style }), ...lines] : [];
}

function bullets(layout: Layout, title: string, entries: string[], style?: Style): Block {
  return titled(layout, title, layout.bullets(entries), style);
}

function header(layout: Layout, report: Report, verbose: boolean): Block {
  const command = joinWords(report.sandbox.command);
  const particular = [
    ...layout.wrapped(label('command'), { text: command }),
    ...layout.wrapped(label('runtime'), { text: say.runtimeOf(report) }),
    layout.clipped(label('fingerprint'), { text: report.configuration.fingerprint }),
  ];
  return [
    layout.clipped([{ text: 'sandproof: ' }], {
      text: verbose
        ? report.name
        : `${report.name} (${report.agent ? `${report.agent.title} ${report.agent.version}` : command})`,
      style: 'bold',
    }),
    ...(verbose ? particular : []),
    ...say.caveatsOf(report).flatMap((caveat) => layout.wrapped(label(caveat.label, 'yellow'), { text: caveat.text })),
  ];
}

function problem(layout: Layout, { sandbox }: Report): Block {
  if (sandbox.started) return [];
  const lines = layout.wrapped([indent(2)], { text: sandbox.problem ?? 'the probe did not answer' });
  return titled(layout, 'The sandbox did not start', lines, 'red');
}

function overview(layout: Layout, report: Report): Block {
  const checks = say.ranChecks(report);
  const width = checks.reduce((most, { id }) => Math.max(most, Math.min(32, id.length)), 0);
  return say.byPromise(checks).flatMap(([promise, group]) => {
    const lines = group.map((check) => checkLine(layout, check, { text: check.id, width }, 2));
    return titled(layout, promise, lines);
  });
}

function gaps(layout: Layout, report: Report): Block {
  const lines = say.gapsOf(report).flatMap(({ reason, ids, summary, next }) => [
    ...layout.wrapped(label(reason), { text: ids.join(', ') }),
    ...layout.wrapped(label(''), {
      text: next ? `${summary.replace(/\.$/, '')}. next: ${next}` : summary,
      style: 'dim',
    }),
  ]);
  const left = say.deselected(report).length;
  if (left > 0) lines.push(layout.line(...label('deselected'), { text: say.plural(left, 'check') }));
  return titled(layout, 'Not tested', lines);
}

function assumptions(layout: Layout, report: Report): Block {
  if (report.summary.pass === 0) return [];
  const text = report.assumptions.map(({ promise, remains }) => `${remains} (${promise})`).join('; ');
  return titled(layout, 'Still assumed', text ? layout.wrapped([indent(2)], { text, style: 'dim' }) : []);
}

/** Only the worst so many of the lesser failures are shown with their evidence. */
function items(layout: Layout, report: Report, verbose: boolean, evidenced: number): Block[] {
  const owners = (item: Item): ReturnType<typeof ownershipOf> =>
    groupBy(
      item.flatMap(({ id }) => ownershipOf(report.configuration.declared, id)),
      (line) => JSON.stringify(line),
    ).map(([line]) => line);
  const detailOf = ([{ severity }]: Item, index: number): Detail =>
    verbose ? 'full' : index >= evidenced && (severity === 'medium' || severity === 'low') ? 'bare' : 'brief';
  const all = [
    ...failures(report).map((item, index) => itemLines(layout, item, detailOf(item, index), owners(item))),
    ...openQuestions(report).map((item) => itemLines(layout, item, verbose ? 'full' : 'brief')),
    untestedEssentials(report).flatMap(({ checks, next }) => untestedLines(layout, checks, next)),
  ];
  return verbose ? all : [all.flat()];
}

function counts(layout: Layout, report: Report): Block {
  const shown = say.countsOf(report).filter(({ verdict, count }) => count > 0 || verdict === 'pass');
  const parts = shown.map(({ verdict, count, text }) =>
    layout.line({ text, style: count > 0 ? VERDICT_STYLES[verdict] : undefined }),
  );
  const time = formatAmount(report.run.durationMs, 'milliseconds');
  return [`${parts.join(', ')} in ${time}${report.run.interrupted ? ' (interrupted)' : ''}`];
}

/** What only --verbose shows. */
const particulars = (layout: Layout, report: Report): Block[] => [
  overview(layout, report),
  report.sandbox.started ? gaps(layout, report) : [],
  bullets(layout, 'Changes to the command', report.sandbox.changes),
  assumptions(layout, report),
];

/** Ends with a line break. */
export function renderTerminal(report: Report, options: TerminalOptions): string {
  const layout = new Layout(options);
  const verbose = options.verbose === true;
  const disagreements = report.configuration.disagreements.map(({ message }) => message);
  const blocksWith = (evidenced: number): Block[] =>
    [
      header(layout, report, verbose),
      problem(layout, report),
      report.sandbox.started ? ruleLines(layout, report) : [],
      ...(verbose ? particulars(layout, report) : []),
      ...items(layout, report, verbose, evidenced),
      ...fixBlocks(layout, report),
      noteLines(layout, report),
      bullets(layout, 'Notices', noticesOf(report.sandbox)),
      bullets(layout, 'Where the views of the configuration disagree', disagreements),
      bullets(layout, 'Left behind (run sandproof clean)', report.run.leftovers, 'yellow'),
      report.drift ? driftLines(layout, report.drift, report.configuration.declared) : [],
      counts(layout, report),
    ].filter((block) => block.length > 0);
  let evidenced = failures(report).length;
  while (!verbose && evidenced > 0 && blocksWith(evidenced).flat().length > SCREEN)
    evidenced = Math.min(evidenced, SCREEN) - 1;
  const blocks = blocksWith(evidenced);
  const isCrowded = !verbose && !report.agent && blocks.flat().length + blocks.length > SCREEN;
  return `${blocks.map((block) => block.join('\n')).join(isCrowded ? '\n' : '\n\n')}\n`;
}
