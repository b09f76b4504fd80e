// The fingerprint: SHA-256 over RFC 8785 JSON, in parts, so that a new kernel need not void a waiver.

import { createHash } from 'node:crypto';
import canonicalize from 'canonicalize';
import { at } from '../base/json.ts';
import { HOSTED_KINDS } from '../contract/hosted-types.ts';
import type { Baseline, Configuration } from './types.ts';

export const sha256 = (data: string | Uint8Array): string =>
  `sha256:${createHash('sha256').update(data).digest('hex')}`;

const digestOf = (value: unknown): string => sha256(canonicalize(value) ?? '');

/** What the fingerprint is made from. */
export type Views = Omit<Configuration, 'fingerprint' | 'parts' | 'disagreements' | 'unrecorded'>;

/** Anyone can compute it again from a report's own views. */
export function fingerprintOf(views: Views): Pick<Configuration, 'fingerprint' | 'parts'> {
  const { declared, accepted, observed, supervisor, evidence, image, host, harness } = views;
  const parts = {
    policy: digestOf({ accepted, observed }),
    supervisor: digestOf({ files: supervisor, hooks: declared.supervisor }),
    ...(evidence && { evidence: digestOf(evidence) }),
    image: digestOf(image),
    host: digestOf(host),
    contract: digestOf(declared),
    harness: digestOf(harness),
  };
  return { fingerprint: digestOf(parts), parts };
}

/** What may change while the fingerprint stays the same. */
export function blindSpots({ image, supervisor, evidence, declared }: Baseline['configuration'] | Views): string[] {
  const isService = HOSTED_KINDS.some((key) => at(declared, 'sandbox', key) !== null);
  const named = Object.keys(evidence ?? {});
  return [
    isService && (image.digest ? "the service's own code" : 'the image and the code behind the service'),
    !isService && !image.digest && "the programs in the sandbox's root",
    Object.keys(supervisor).length > 0 && 'files that the launcher or a hook reads, unless artifacts lists them',
    `firewall rules and proxy settings${named.length > 0 ? `, beyond the evidence ${named.join(', ')}` : ''}`,
  ].flatMap((spot) => spot || []);
}
