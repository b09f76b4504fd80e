// Judges a report again and, if it is fit for release, signs it.
import type { KeyObject } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { messageOf, UsageError } from '../../base/errors.ts';
import { readBytes, unreadable } from '../../base/read-file.ts';
import { parseStored } from '../../base/read-json.ts';
import { listed } from '../../checks/verdicts.ts';
import { writeAtomically } from '../../host/atomic.ts';
import { sha256 } from '../../report/fingerprint.ts';
import { parseReport } from '../../report/read.ts';
import type { Predicate, Report, Statement, Waiver } from '../../report/types.ts';
import { type Rejudged, rejudge } from '../replay/rejudge.ts';
import { type Envelope, enclose, envelopePathOf, payloadOf, readEnvelope, withSignature } from './envelope.ts';
import { gateRefusals, refusalsOf } from './fitness.ts';
import { digestIn, predicateOf, statementIn, statementOf } from './statement.ts';
import { isNeeded } from './waivers/waiver.ts';

export interface SignOffOptions {
  key: KeyObject;
  waivers?: Waiver[];
  partial?: boolean;
  /** The name of the release that the signature is for. */
  release?: string;
  /** The user's contract file, whose modules judge their own checks. */
  contract?: string;
  /** Checks whose stored verdicts stand if they cannot be judged again. */
  asRecorded?: string[];
  /** The default is beside the report. */
  envelope?: string;
  /** Start a new envelope, without the signatures of the one that is there. */
  replace?: boolean;
}

export interface SignOff {
  report: Report;
  predicate: Predicate;
  /** Empty if it was signed. */
  refusals: string[];
  /** Waivers that cover nothing in this report, and were left out. */
  unused: Waiver[];
  envelope: string;
  signatures: number;
}

function judgingRefusals(checks: Rejudged[], asRecorded: string[]): string[] {
  const missing = checks.filter(({ state }) => state === 'missing').map(({ id }) => id);
  return [
    ...(missing.length > 0 ? [`checks are missing from the report: ${listed(missing, 8)}`] : []),
    ...checks.flatMap(({ id, state, detail }) => {
      if (state === 'disagrees') return `${id}: ${detail}`;
      if (state !== 'unjudged' || asRecorded.includes(id)) return [];
      return `${id} cannot be judged again: ${detail}; to accept its stored verdict, name it with --as-recorded`;
    }),
  ];
}

const serialise = (statement: Statement): string => JSON.stringify(statement);

/** The envelope to sign. One that is there is joined only if it says what this signer would, and nothing else. */
function envelopeFor(statement: Statement, path: string): Envelope | undefined {
  if (!existsSync(path)) return enclose(serialise(statement));
  let envelope: Envelope;
  let earlier: Statement;
  try {
    envelope = readEnvelope(path);
    earlier = statementIn(envelope, path);
  } catch (error) {
    throw new UsageError(`${messageOf(error)}; --replace overwrites it`);
  }
  if (digestIn(earlier) !== digestIn(statement)) return enclose(serialise(statement));
  const predicate = { ...statement.predicate, signedAt: earlier.predicate.signedAt };
  const ours = statementOf(earlier.subject[0].name, digestIn(statement), predicate);
  const theirs = { ...earlier, predicate: { ...earlier.predicate, waivers: inOrder(earlier.predicate.waivers) } };
  // A key that stands twice would say something that parsing drops.
  const payload = payloadOf(envelope);
  const isPlain = payload.equals(Buffer.from(serialise(JSON.parse(payload.toString()))));
  return isPlain && isDeepStrictEqual(theirs, ours) ? envelope : undefined;
}

/** In one order of keys and entries, so that two signers' copies of the waivers make the same statement. */
function inOrder(waivers: Waiver[]): Waiver[] {
  const sorted = waivers.map((waiver) => JSON.stringify(waiver, Object.keys(waiver).sort())).sort();
  return sorted.map((text) => JSON.parse(text));
}

export async function signOff(path: string, options: SignOffOptions): Promise<SignOff> {
  const { key, waivers: given = [], partial = false, asRecorded = [], envelope = envelopePathOf(path) } = options;
  if (resolve(envelope) === resolve(path)) throw new UsageError('the envelope cannot take the place of the report');
  const bytes = readBytes(path, unreadable(path, 'report'));
  const report = parseReport(parseStored(bytes, unreadable(path, 'report')), path);
  const waivers = inOrder(given.filter((waiver) => isNeeded(waiver, report)));
  const checks = 'drill' in report ? [] : await rejudge(report, options.contract);
  const now = new Date();
  const predicate = predicateOf(report, {
    signedAt: now.toISOString(),
    asRecorded: checks.filter(({ id, state }) => state === 'unjudged' && asRecorded.includes(id)).map(({ id }) => id),
    waivers,
    ...(options.release !== undefined && { release: options.release }),
  });
  const unused = given.filter((waiver) => !isNeeded(waiver, report));
  const result = { report, predicate, unused, envelope, signatures: 0 };
  const refusals = [
    ...judgingRefusals(checks, asRecorded),
    ...refusalsOf(report, waivers, partial, now.getTime()),
    ...gateRefusals(report, 'undo the change or accept it in the baseline, and run again'),
  ];
  if (refusals.length > 0) return { ...result, refusals };

  const statement = statementOf(basename(path), sha256(bytes), predicate);
  const unsigned = options.replace ? enclose(serialise(statement)) : envelopeFor(statement, envelope);
  if (!unsigned) {
    const advice =
      'give the same --release, --waivers and --as-recorded to add a signature, or --replace to start again';
    return { ...result, refusals: [`${envelope} says something else about this report; ${advice}`] };
  }
  const signed = withSignature(unsigned, key);
  writeAtomically(envelope, `${JSON.stringify(signed, null, 2)}\n`);
  return { ...result, refusals, signatures: signed.signatures.length };
}
