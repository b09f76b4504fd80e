// What the auditor's page says of a verification.
import { basename } from 'node:path';
import type { VerifiedSignOff } from '../../formats/html/sign-off.ts';
import { isApproved } from './demands.ts';
import { keyIdOf } from './keys.ts';
import type { Verification, VerifyOptions } from './verify.ts';

export function pageOf(
  path: string,
  { report, predicate, signers, digest }: NonNullable<Verification['signed']>,
  { envelope, partial, approved }: Pick<VerifyOptions, 'envelope' | 'partial' | 'approved'>,
  current: string[] | null,
): VerifiedSignOff {
  const keys = new Set(signers.map(({ key }) => keyIdOf(key)));
  return {
    report,
    predicate,
    digest,
    signers: signers.map(({ name, key }) => ({ name, keyId: keyIdOf(key) })),
    approved: predicate.waivers.filter((waiver) => isApproved(waiver, signers)),
    verifiedAt: new Date().toISOString(),
    current,
    command: [
      ...['sandproof', 'verify', basename(path)],
      ...(predicate.release ? ['--release', predicate.release] : []),
      ...signers.flatMap(({ name }) => ['--key', `${name.replace(/^env:\/*/, '')}.pub`]),
      ...(keys.size > 1 ? ['--signers', String(keys.size)] : []),
      ...(envelope ? ['--envelope', basename(envelope)] : []),
      ...(partial ? ['--partial'] : []),
      ...(approved ? ['--approved'] : []),
    ],
  };
}
