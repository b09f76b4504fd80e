// What a signature vouches for: an in-toto statement about one report.

import { at, type Json, textOf } from '../../base/json.ts';
import { unreadable } from '../../base/read-file.ts';
import { parseStored } from '../../base/read-json.ts';
import { fitting } from '../../contract/schema-errors.ts';
import { migrateStatement } from '../../report/migrations/waivers.ts';
import { PREDICATE_PREFIX, PREDICATE_TYPE, SIGN_OFF_VERSION, STATEMENT_TYPE } from '../../report/names.ts';
import { refuseNewer } from '../../report/read.ts';
import { validator } from '../../report/schema/statement-validator.ts';
import { countVerdicts } from '../../report/status.ts';
import type { Predicate, Report, Statement } from '../../report/types.ts';
import { type Envelope, payloadOf } from './envelope.ts';

export function predicateOf(
  report: Report,
  decided: Pick<Predicate, 'signedAt' | 'asRecorded' | 'waivers' | 'release'>,
): Predicate {
  const { name, run, checks, configuration } = report;
  const skipped = checks.filter(({ verdict }) => verdict === 'skipped');
  return {
    name,
    run: { id: run.id, startedAt: run.startedAt },
    fingerprint: configuration.fingerprint,
    parts: configuration.parts,
    summary: countVerdicts(checks),
    partial: skipped.some(({ reason }) => reason === 'deselected'),
    scaled: run.scaled,
    except: configuration.declared.contract.except,
    notTested: skipped.map(({ id, reason }) => ({ id, reason: reason ?? 'skipped' })),
    ...decided,
  };
}

/** `digest` is `sha256:` and hex, as everywhere else in a report. */
export function statementOf(name: string, digest: string, predicate: Predicate): Statement {
  return {
    _type: STATEMENT_TYPE,
    subject: [{ name, digest: { sha256: digest.replace('sha256:', '') } }],
    predicateType: PREDICATE_TYPE,
    predicate,
  };
}

export const digestIn = ({ subject }: Statement): string => `sha256:${subject[0].digest.sha256}`;

export function statementIn(envelope: Envelope, path: string): Statement {
  const refuse = unreadable(path, 'statement in');
  const value = parseStored(payloadOf(envelope), refuse);
  const [, version] = textOf(at(value, 'predicateType')).split(PREDICATE_PREFIX);
  refuseNewer(path, 'sign-off', Number.parseInt(version ?? '', 10) || 0, SIGN_OFF_VERSION);
  return fitting(validator, migrateStatement(value as Json), refuse);
}
