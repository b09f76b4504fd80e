// The payload of a sign-off's envelope: an in-toto statement about one report.

import { type Static, Type } from 'typebox';
import {
  boolean,
  count,
  digest,
  each,
  instant,
  listOf,
  literal,
  mapOf,
  optional,
  part,
  publish,
  record,
  string,
  strings,
} from '../../base/schema.ts';
import { PREDICATE_TYPE, STATEMENT_TYPE, VERDICTS } from '../names.ts';
import { partsSchema } from './report.ts';
import { waiverSchema } from './waivers.ts';

const subject = record({ name: string, digest: record({ sha256: Type.String({ pattern: '^[0-9a-f]{64}$' }) }) });

const predicate = record({
  name: string,
  /** The release that it was signed for. */
  release: optional(string),
  run: record({ id: string, startedAt: instant }),
  /** When the first signer signed. */
  signedAt: instant,
  fingerprint: digest,
  parts: part(partsSchema),
  /** A waived check is counted under its own verdict. */
  summary: record(each(VERDICTS, count)),
  /** Some checks were deselected. */
  partial: boolean,
  scaled: boolean,
  except: mapOf(string),
  notTested: listOf(record({ id: string, reason: string })),
  /** Checks that could not be judged again, and whose stored verdicts the signers accepted. */
  asRecorded: strings,
  waivers: listOf(part(waiverSchema)),
});

export const statementSchema = publish(
  record({
    _type: literal(STATEMENT_TYPE),
    predicateType: literal(PREDICATE_TYPE),
    subject: Type.Unsafe<[Static<typeof subject>]>(listOf(subject, { minItems: 1, maxItems: 1 })),
    predicate,
  }),
  'sign-off statement',
);
