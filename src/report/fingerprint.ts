// The fingerprint: SHA-256 over RFC 8785 JSON, in parts, so that a new kernel need not void a waiver.
import { createHash } from 'node:crypto';
import canonicalize from 'canonicalize';
import type { Configuration } from './types.ts';

export const sha256 = (data: string | Uint8Array): string =>
  `sha256:${createHash('sha256').update(data).digest('hex')}`;

const digestOf = (value: unknown): string => sha256(canonicalize(value) ?? '');

/** What the fingerprint is made from. */
export type Views = Omit<Configuration, 'fingerprint' | 'parts' | 'disagreements'>;

/** Anyone can compute it again from a report's own views. */
export function fingerprintOf(views: Views): Pick<Configuration, 'fingerprint' | 'parts'> {
  const { declared, accepted, observed, supervisor, image, host, harness } = views;
  const parts = {
    policy: digestOf({ accepted, observed }),
    supervisor: digestOf({ files: supervisor, hooks: declared.supervisor }),
    image: digestOf(image),
    host: digestOf(host),
    contract: digestOf(declared),
    harness: digestOf(harness),
  };
  return { fingerprint: digestOf(parts), parts };
}
