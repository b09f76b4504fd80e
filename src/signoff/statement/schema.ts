// The payload of a sign-off's envelope.
import {
  boolean,
  DRAFT,
  digest,
  instant,
  listOf,
  mapOf,
  record,
  type Schema,
  string,
  strings,
} from '../../evidence/schema/parts.ts';
import { parts, summary } from '../../evidence/schema/report.ts';
import { waiver } from '../waivers/schema.ts';
import { PREDICATE_TYPE, type Predicate, STATEMENT_TYPE, type Statement } from './statement.ts';

const subject = record({ name: string, digest: record({ sha256: { ...string, pattern: '^[0-9a-f]{64}$' } }) });

export const statementSchema: Schema = {
  $schema: DRAFT,
  title: 'sandproof sign-off statement',
  ...record<Statement>({
    _type: { const: STATEMENT_TYPE },
    predicateType: { const: PREDICATE_TYPE },
    subject: { type: 'array', maxItems: 1, minItems: 1, items: subject },
    predicate: record<Predicate>({
      name: string,
      run: record({ id: string, startedAt: instant }),
      signedAt: instant,
      fingerprint: digest,
      parts,
      summary,
      partial: boolean,
      scaled: boolean,
      except: mapOf(string),
      notTested: listOf(record({ id: string, reason: string })),
      asRecorded: strings,
      waivers: listOf(waiver),
    }),
  }),
};
