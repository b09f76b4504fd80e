// A fleet as Markdown, in the terminal's order.

import { markdown } from '../../base/escape.ts';
import { flipOf, valuesOf } from '../../formats/drift-wording.ts';
import { joinBlocks, section, table } from '../../formats/markdown-parts.ts';
import { fleetOutcome, groupFacts, nodesOf, SAME_FINGERPRINT, sharedTroubles, TIED } from './fleet-wording.ts';
import type { Fleet, FleetGroup } from './merge-types.ts';

function groupSection(group: FleetGroup): string {
  const { odd } = group;
  return section(
    2,
    `${odd ? 'Odd' : 'Usual'}: ${nodesOf(group)}`,
    markdown(groupFacts(group)),
    odd?.sameFingerprint ? `It has ${SAME_FINGERPRINT}.` : '',
    table(
      ['Direction', 'Setting', 'From the usual'],
      (odd?.settings ?? []).map((setting) => [setting.direction, setting.field, valuesOf(setting)]),
    ),
    table(
      ['Check', 'Verdict', 'Result'],
      [
        ...(odd?.verdicts ?? []).map((verdict) => [verdict.id, flipOf(verdict), verdict.summary]),
        ...sharedTroubles(group).map(({ id, verdict, summary }) => [id, verdict, summary]),
      ],
    ),
  );
}

export function renderFleetMarkdown(fleet: Fleet): string {
  const { groups, unanswered, tied } = fleet;
  const silent = unanswered.map(({ name, why, troubles }) => [
    name,
    [why, ...troubles.map(({ id, summary }) => `${id} had failed: ${summary}`)].join('; '),
  ]);
  const blocks = [
    '# sandproof: fleet',
    `**${fleetOutcome(fleet)}**`,
    tied ? `${TIED}.` : '',
    ...groups.slice(0, -1).map(groupSection),
    section(2, 'No answer', table(['Node', 'Why'], silent)),
    ...groups.slice(-1).map(groupSection),
  ];
  return `${joinBlocks(blocks)}\n`;
}
