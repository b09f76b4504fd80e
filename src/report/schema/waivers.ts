// A file of waivers, in YAML or JSON.

import { Type } from 'typebox';
import { closed, described, digest, listOf, literal, optional, part, publish, string } from '../../base/schema.ts';
import { FINDING_KINDS, WAIVERS_VERSION } from '../names.ts';

const text = Type.String({ title: 'text, and not empty', pattern: '\\S' });

const finding = Type.String({
  title: 'a finding as signoff prints it, such as path:/tmp, or the word inconclusive',
  pattern: `^((${FINDING_KINDS.join('|')}):|(inconclusive|fail)$)`,
});

export const waiverSchema = publish(
  closed({
    check: described(text, "One check's id."),
    findings: described(
      listOf(finding, { minItems: 1 }),
      'The findings that are waived, each as kind:key, or the word inconclusive.',
    ),
    reason: described(text, 'Why the release may go ahead.'),
    owner: described(text, 'Who will mend it.'),
    approver: described(text, 'Who accepts the risk. Not the owner.'),
    expires: described(text, 'The last day on which it holds, in UTC, such as 2030-01-31.'),
    policy: described(digest, "The report's configuration.parts.policy."),
    supervisor: described(digest, "The report's configuration.parts.supervisor."),
  }),
);

export const waiversSchema = publish(
  closed({ $schema: optional(string), version: literal(WAIVERS_VERSION), waivers: listOf(part(waiverSchema)) }),
  'waivers',
);
