// A fleet on a terminal: the odd nodes, those that gave no answer, and last the usual ones.

import { flipOf, settingLine } from '../../formats/drift-wording.ts';
import { indent, Layout, type Style, type TerminalOptions } from '../../formats/layout.ts';
import { DIRECTION_STYLES } from '../../formats/terminal-drift.ts';
import { fleetOutcome, groupFacts, nodesOf, SAME_FINGERPRINT, sharedTroubles, TIED } from './fleet-wording.ts';
import type { Fleet, FleetGroup, SilentNode, Trouble } from './merge-types.ts';

const HEAD_WIDTH = 11;
const MARK_WIDTH = 14;

const headed = (layout: Layout, head: string, style: Style, text: string): string[] =>
  layout.wrapped([{ text: head, style, width: HEAD_WIDTH }], { text, style: 'bold' });

const remark = (layout: Layout, text: string): string[] => layout.wrapped([indent(HEAD_WIDTH)], { text });

const marked = (layout: Layout, mark: string, style: Style, text: string): string[] =>
  layout.wrapped([indent(HEAD_WIDTH), { text: mark, style, width: MARK_WIDTH }], { text });

const troubleLines = (layout: Layout, troubles: Trouble[]): string[] =>
  troubles.flatMap(({ id, verdict, summary }) =>
    marked(layout, verdict, verdict === 'fail' ? 'red' : 'yellow', `${id}: ${summary}`),
  );

function groupLines(layout: Layout, group: FleetGroup): string[] {
  const { odd } = group;
  return [
    ...headed(layout, odd ? 'ODD' : 'usual', odd || group.outcome === 'fail' ? 'red' : 'cyan', nodesOf(group)),
    ...remark(layout, groupFacts(group)),
    ...(odd?.sameFingerprint ? remark(layout, SAME_FINGERPRINT) : []),
    ...(odd?.settings ?? []).flatMap((setting) =>
      marked(layout, setting.direction, DIRECTION_STYLES[setting.direction], settingLine(setting)),
    ),
    ...(odd?.verdicts ?? []).flatMap((verdict) => {
      const text = [verdict.id, flipOf(verdict), verdict.summary].filter(Boolean).join(': ');
      return marked(layout, verdict.regression ? 'WORSE' : 'changed', verdict.regression ? 'red' : 'green', text);
    }),
    ...troubleLines(layout, sharedTroubles(group)),
    '',
  ];
}

const silentLines = (layout: Layout, { name, why, troubles }: SilentNode): string[] => [
  ...headed(layout, 'NO ANSWER', 'yellow', name),
  ...remark(layout, why),
  ...troubleLines(layout, troubles),
  '',
];

/** Ends with a line break. */
export function renderFleet(fleet: Fleet, options: TerminalOptions): string {
  const layout = new Layout(options);
  const { groups, unanswered, summary, tied } = fleet;
  const lines = [
    ...groups.slice(0, -1).flatMap((group) => groupLines(layout, group)),
    ...unanswered.flatMap((node) => silentLines(layout, node)),
    ...groups.slice(-1).flatMap((group) => groupLines(layout, group)),
    ...(tied ? [layout.line({ text: `${TIED}.`, style: 'dim' })] : []),
    layout.line({ text: fleetOutcome(fleet), style: summary.fail > 0 ? 'red' : 'bold' }),
  ];
  return `${lines.join('\n')}\n`;
}
