// What a signature vouches for: an in-toto statement about one report.
import type { Configuration, Report } from '../../evidence/report.ts';
import { countVerdicts } from '../../evidence/status.ts';
import type { Waiver } from '../waivers/waiver.ts';

export const STATEMENT_TYPE = 'https://in-toto.io/Statement/v1';
export const SIGN_OFF_VERSION = 1;
export const PREDICATE_PREFIX = 'urn:sandproof:sign-off:v';
export const PREDICATE_TYPE = `${PREDICATE_PREFIX}${SIGN_OFF_VERSION}`;

export interface Predicate extends Pick<Configuration, 'fingerprint' | 'parts'> {
  name: string;
  run: Pick<Report['run'], 'id' | 'startedAt'>;
  /** When the first signer signed. */
  signedAt: string;
  /** A waived check is counted under its own verdict. */
  summary: Report['summary'];
  /** Some checks were deselected. */
  partial: boolean;
  scaled: boolean;
  except: Record<string, string>;
  notTested: { id: string; reason: string }[];
  /** Checks that could not be judged again, and whose stored verdicts the signers accepted. */
  asRecorded: string[];
  waivers: Waiver[];
}

export interface Statement {
  _type: typeof STATEMENT_TYPE;
  subject: [{ name: string; digest: { sha256: string } }];
  predicateType: string;
  predicate: Predicate;
}

export function predicateOf(
  report: Report,
  decided: Pick<Predicate, 'signedAt' | 'asRecorded' | 'waivers'>,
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
