import { UsageError } from '../base/errors.ts';
import { parseDuration } from '../contract/units.ts';
import { oneOf } from '../contract/values.ts';
import { blindSpotLine } from '../formats/drift-wording.ts';
import { renderSignOff } from '../formats/html/sign-off.ts';
import { qualified } from '../formats/sign-off-wording.ts';
import { FINGERPRINT_PARTS } from '../report/names.ts';
import { EXIT } from '../report/status.ts';
import type { Report } from '../report/types.ts';
import type { Request } from '../runner/prepare.ts';
import { envelopePathOf } from '../workflows/signoff/envelope.ts';
import { keyIdOf, readTrustedKey } from '../workflows/signoff/keys.ts';
import { coverageLines, refusalLines } from '../workflows/signoff/lines.ts';
import { pageOf } from '../workflows/signoff/page.ts';
import { type VerifyOptions, verify } from '../workflows/signoff/verify.ts';
import { deliver } from './deliver.ts';
import { interruptible } from './interruption.ts';
import { sayEach } from './say-each.ts';

export interface VerifyFlags extends Omit<VerifyOptions, 'keys' | 'maxAge'> {
  key: string[];
  maxAge?: string;
  current?: boolean;
  contract?: string;
  reference?: boolean;
  allowChanged?: string[];
  out?: string;
}

function refuse(refusals: string[], code: number = EXIT.failed): number {
  sayEach([...refusalLines(refusals), 'Not verified.']);
  return code;
}

/** What it found, or the exit code of a refusal. */
async function verifyCurrent(signed: Report, request: Request, allowed: string[]): Promise<string[] | number> {
  const { prepare } = await import('../runner/prepare.ts');
  const { changedParts, surveyAgain } = await import('../workflows/signoff/current.ts');
  const prepared = await prepare(request);
  const { sandbox, configuration, run } = await interruptible((signal) => surveyAgain(prepared, { signal }));
  for (const item of run.leftovers) sayEach([`Could not remove ${item}; run "sandproof clean".`]);
  if (!sandbox.started) return refuse([`the sandbox did not start: ${sandbox.problem}`], EXIT.undecided);
  const changes = changedParts(signed.configuration, configuration);
  const refusals = changes.filter(({ part }) => !allowed.includes(part)).map(({ message }) => message);
  if (refusals.length > 0) return refuse(refusals);
  const found = changes[0]
    ? changes.map(({ message }) => `Allowed: ${message}`)
    : ['The sandbox has the signed fingerprint.'];
  sayEach([...found, blindSpotLine(configuration)]);
  return found;
}

export async function verifyCommand(path: string, command: string[], flags: VerifyFlags): Promise<number> {
  const { contract, reference, allowChanged = [] } = flags;
  const current = flags.current || reference || contract !== undefined || command.length > 0;
  const allowed = allowChanged.map(oneOf('part of the fingerprint', FINGERPRINT_PARTS));
  if (allowed.length > 0 && !current) throw new UsageError('--allow-changed needs a sandbox to compare; add --current');
  const maxAge = flags.maxAge === undefined ? undefined : parseDuration(flags.maxAge);
  const { refusals, signed } = verify(path, { ...flags, keys: flags.key.map(readTrustedKey), maxAge });
  if (!signed) return refuse(refusals);
  const { report, predicate, signers } = signed;
  sayEach([...coverageLines(report, predicate, signers), '']);
  if (refusals.length > 0) return refuse(refusals);
  const found = current ? await verifyCurrent(report, { command, contract, reference }, allowed) : null;
  if (typeof found === 'number') return found;
  if (flags.out !== undefined) {
    const inputs = [
      path,
      flags.envelope ?? envelopePathOf(path),
      ...flags.key.map((key) => key.replace(/^[^=/]+=/, '')),
    ];
    deliver(() => renderSignOff(pageOf(path, signed, flags, found)), flags.out, inputs);
    sayEach([`Page: ${flags.out}`]);
  }
  const names = signers.map(({ name, key }) => `${name} (${keyIdOf(key)})`).join(', ');
  sayEach([`${qualified('Verified', report, predicate)}: signed by ${names}.`]);
  return EXIT.ok;
}
