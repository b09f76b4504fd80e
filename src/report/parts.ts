// The parts of the fingerprint, as --allow-changed names them.

import { oneOf } from '../contract/values.ts';
import { FINGERPRINT_PARTS } from './names.ts';
import type { FingerprintPart } from './types.ts';

export const partNames = (names: readonly string[]): FingerprintPart[] =>
  names.map(oneOf('part of the fingerprint', FINGERPRINT_PARTS));

/** For a setting whose direction can be unknown. The sandbox's command is policy, though the contract holds it. */
export function partOf(field: string): FingerprintPart {
  const [, part] = /^(?:declared\.)?(supervisor|evidence)\./.exec(field) ?? [];
  return (part as FingerprintPart | undefined) ?? 'policy';
}
