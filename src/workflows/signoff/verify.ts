// Checks a sign-off offline: the signatures, then the digest, and only then what the report says.
import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../../base/errors.ts';
import { readBytes, unreadable } from '../../base/read-file.ts';
import { parseStored } from '../../base/read-json.ts';
import { sha256 } from '../../report/fingerprint.ts';
import { parseReport } from '../../report/read.ts';
import type { Predicate, Report } from '../../report/types.ts';
import { ageRefusals, isApproved, releaseRefusals, requiredRefusals } from './demands.ts';
import { type Envelope, envelopePathOf, isSignedBy, readEnvelope } from './envelope.ts';
import { gateRefusals, refusalsOf } from './fitness.ts';
import { keyIdOf, type TrustedKey } from './keys.ts';
import { digestIn, predicateOf, statementIn } from './statement.ts';

export interface VerifyOptions {
  keys: TrustedKey[];
  envelope?: string;
  partial?: boolean;
  /** It must have been signed for this release. */
  release?: string;
  /** In milliseconds since the run began. */
  maxAge?: number;
  /** Checks and promises that must have passed. */
  require?: string[];
  /** How many distinct keys must have signed. The default is 1. */
  signers?: number;
  /** Every waiver's approver must have signed. */
  approved?: boolean;
}

export interface Verification {
  /** Empty if it is verified. */
  refusals: string[];
  /** Only once a trusted signature is known to cover these very bytes. */
  signed?: { report: Report; predicate: Predicate; signers: TrustedKey[]; digest: string };
}

const distinct = (keys: TrustedKey[]): number => new Set(keys.map(({ key }) => keyIdOf(key))).size;

export function verify(path: string, options: VerifyOptions): Verification {
  const { keys, envelope: envelopePath = envelopePathOf(path), partial = false, signers: wanted = 1 } = options;
  if (wanted > distinct(keys)) {
    throw new UsageError(`${wanted} signers need as many distinct keys, and --key gives ${distinct(keys)}`);
  }
  const bytes = readBytes(path, unreadable(path, 'report'));
  let envelope: Envelope;
  try {
    envelope = readEnvelope(envelopePath);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return { refusals: [error.message] };
  }
  const signers = keys.filter(({ key }) => isSignedBy(envelope, key));
  if (signers.length === 0) {
    const names = keys.map(({ name }) => name).join(' or ');
    return { refusals: [`${envelopePath} has no valid signature by ${names}: a wrong key, or a changed envelope`] };
  }
  const statement = statementIn(envelope, envelopePath);
  const { predicate } = statement;
  if (digestIn(statement) !== sha256(bytes)) {
    const cause = `the report was changed, or this is another report's envelope (run ${predicate.run.id})`;
    return { refusals: [`the digest of ${path} is not the signed one: ${cause}`] };
  }

  const report = parseReport(parseStored(bytes, unreadable(path, 'report')), path);
  const { signedAt, asRecorded, waivers } = predicate;
  const now = Date.now();
  const misstated = Object.entries(predicateOf(report, { signedAt, asRecorded, waivers }))
    .filter(([key, value]) => !isDeepStrictEqual(value, predicate[key as keyof Predicate]))
    .map(([key]) => `the statement's ${key} is not the report's`);
  const unapproved = options.approved ? waivers.filter((waiver) => !isApproved(waiver, signers)) : [];
  const refusals = [
    ...misstated,
    ...releaseRefusals(predicate, options.release),
    ...refusalsOf(report, waivers, partial, now),
    ...(partial ? [] : gateRefusals(report, 'pass --partial to accept that')),
    ...(distinct(signers) < wanted ? [`${wanted} distinct signers are required, and ${distinct(signers)} signed`] : []),
    ...unapproved.map(({ check, approver }) => `the waiver for ${check} is not signed by its approver, ${approver}`),
    ...ageRefusals(report, options.maxAge, now),
    ...requiredRefusals(report, options.require ?? []),
  ];
  return { refusals, signed: { report, predicate, signers, digest: digestIn(statement) } };
}
