// A DSSE envelope around an in-toto statement.
import { type KeyObject, sign, verify } from 'node:crypto';
import { isMap } from '../../base/json.ts';
import { unreadable } from '../../base/read-file.ts';
import { readStored } from '../../base/read-json.ts';
import { keyIdOf } from './keys.ts';

const PAYLOAD_TYPE = 'application/vnd.in-toto+json';
const MOST_SIGNATURES = 64;

interface Signature {
  /** A hint for other tools. Nothing here trusts it. */
  keyid?: string;
  sig: string;
}

export interface Envelope {
  payloadType: string;
  payload: string;
  signatures: Signature[];
}

export const envelopePathOf = (report: string): string => `${report.replace(/\.json$/, '')}.signoff.json`;

export const payloadOf = ({ payload }: Envelope): Buffer => Buffer.from(payload, 'base64');

export function enclose(payload: string): Envelope {
  return { payloadType: PAYLOAD_TYPE, payload: Buffer.from(payload).toString('base64'), signatures: [] };
}

/** DSSE's pre-authentication encoding. */
function signedBytes(envelope: Envelope): Buffer {
  const payload = payloadOf(envelope);
  return Buffer.concat([Buffer.from(`DSSEv1 ${PAYLOAD_TYPE.length} ${PAYLOAD_TYPE} ${payload.length} `), payload]);
}

export function isSignedBy(envelope: Envelope, key: KeyObject): boolean {
  const bytes = signedBytes(envelope);
  return envelope.signatures.some(({ sig }) => verify(null, bytes, key, Buffer.from(sig, 'base64')));
}

export function withSignature(envelope: Envelope, key: KeyObject): Envelope {
  if (isSignedBy(envelope, key)) return envelope;
  const signature = { keyid: keyIdOf(key), sig: sign(null, signedBytes(envelope), key).toString('base64') };
  return { ...envelope, signatures: [...envelope.signatures, signature] };
}

/** Node's decoder skips what it does not know, which would let a changed byte go unnoticed. */
function isBase64(value: unknown): boolean {
  if (typeof value !== 'string') return false;
  const standard = value.replaceAll('-', '+').replaceAll('_', '/');
  return Buffer.from(value, 'base64').toString('base64') === standard.padEnd(Math.ceil(value.length / 4) * 4, '=');
}

export function readEnvelope(path: string): Envelope {
  const value = readStored(path, 'envelope');
  const refuse = (why: string): never => {
    throw unreadable(path, 'envelope')(why);
  };
  if (!isMap(value) || value.payloadType !== PAYLOAD_TYPE) return refuse(`its payloadType is not ${PAYLOAD_TYPE}`);
  const { payload, signatures } = value;
  if (!isBase64(payload)) refuse('its payload is not base64');
  if (!Array.isArray(signatures) || signatures.length > MOST_SIGNATURES) {
    return refuse(`its signatures are not a list of at most ${MOST_SIGNATURES}`);
  }
  if (!signatures.every((one) => isMap(one) && isBase64(one.sig))) refuse('a signature is not base64');
  return {
    payloadType: PAYLOAD_TYPE,
    payload: payload as string,
    signatures: signatures as unknown as Envelope['signatures'],
  };
}
