// A file of waivers, in YAML or JSON.
import { DRAFT, digest, listOf, record, type Schema, string } from '../../evidence/schema/parts.ts';
import type { Waiver } from './waiver.ts';

export const WAIVERS_VERSION = 1;

const text = (description: string): Schema => ({ description, ...string, pattern: '\\S' });

export const waiver: Schema = {
  ...record<Waiver>({
    check: text("One check's id."),
    findings: {
      description: 'The targets of the findings that are waived, or the word inconclusive.',
      ...listOf(string),
      minItems: 1,
    },
    reason: text('Why the release may go ahead.'),
    owner: text('Who will mend it.'),
    approver: text('Who accepts the risk. Not the owner.'),
    expires: text('The last day on which it holds, in UTC, such as 2030-01-31.'),
    policy: { description: "The report's configuration.parts.policy.", ...digest },
    supervisor: { description: "The report's configuration.parts.supervisor.", ...digest },
  }),
  additionalProperties: false,
};

export const waiversSchema: Schema = {
  $schema: DRAFT,
  title: 'sandproof waivers',
  ...record({ $schema: string, version: { const: WAIVERS_VERSION }, waivers: listOf(waiver) }, ['$schema']),
  additionalProperties: false,
};
