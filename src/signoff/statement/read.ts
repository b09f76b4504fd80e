import { isMap } from '../../contract/section.ts';
import { misfit, refuseNewer } from '../../evidence/schema/misfit.ts';
import { parseStored, unreadable } from '../../evidence/stored.ts';
import { type Envelope, payloadOf } from '../envelope.ts';
import { PREDICATE_PREFIX, SIGN_OFF_VERSION, type Statement } from './statement.ts';
import { validate } from './validator.ts';

export function statementIn(envelope: Envelope, path: string): Statement {
  const value = parseStored(payloadOf(envelope), path, 'statement in');
  const type = isMap(value) ? value.predicateType : undefined;
  if (typeof type === 'string' && type.startsWith(PREDICATE_PREFIX)) {
    refuseNewer(path, 'sign-off', Number.parseInt(type.slice(PREDICATE_PREFIX.length), 10) || 0, SIGN_OFF_VERSION);
  }
  if (!validate(value)) throw unreadable(path, 'statement in', misfit(validate.errors));
  return value as Statement;
}
