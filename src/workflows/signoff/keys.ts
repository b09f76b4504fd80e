// Ed25519 keys, from a file or the environment. No message here quotes what may be a key.
import { createHash, createPrivateKey, createPublicKey, type KeyObject } from 'node:crypto';
import { basename } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { decodeText, readBytes, unreadable } from '../../base/read-file.ts';

export interface TrustedKey {
  /** Whose key the verifier holds it to be. A waiver's approver is matched against it. */
  name: string;
  key: KeyObject;
}

/** PEM, or the start of PKCS #8 or of PEM in base64. */
const KEY_ITSELF = /-----|\n|MC4CAQAw|LS0tLS1/;

/** The OpenSSH fingerprint, which is what other DSSE verifiers expect as a keyid. */
export function keyIdOf(key: KeyObject): string {
  const { x = '' } = (key.type === 'private' ? createPublicKey(key) : key).export({ format: 'jwk' });
  const wire = Buffer.concat([Buffer.from('\0\0\0\x0bssh-ed25519\0\0\0\x20'), Buffer.from(x, 'base64url')]);
  return `SHA256:${createHash('sha256').update(wire).digest('base64').replace(/=+$/, '')}`;
}

function refuseKeyItself(source: string): void {
  if (KEY_ITSELF.test(source)) throw new UsageError('--key takes a file or env:NAME, not the key itself');
}

function textOf(source: string): string {
  refuseKeyItself(source);
  const variable = /^env:(?:\/\/)?(.*)$/.exec(source)?.[1];
  if (variable === undefined) return decodeText(readBytes(source, unreadable(source, 'key'), 1));
  if (!/^[A-Za-z_]\w*$/.test(variable)) throw new UsageError('env: must be followed by the name of a variable');
  const value = process.env[variable]?.trim();
  if (!value) throw new UsageError(`there is no key in the variable ${variable}`);
  return value;
}

/** Secret stores fold lines, spell them as \n or hold the file in base64. */
function readKey(source: string, type: 'PRIVATE' | 'PUBLIC'): KeyObject {
  const text = textOf(source);
  const pem = text.includes('-----') ? text : Buffer.from(text, 'base64').toString();
  const [, label, body = ''] = /-----BEGIN ([A-Z ]{1,40}) KEY-----([^-]*)-----END/.exec(pem) ?? [];
  if (label === 'PUBLIC' && type === 'PRIVATE') throw new UsageError(`${source} is a public key, which cannot sign`);
  if (label === 'PRIVATE' && type === 'PUBLIC') throw new UsageError(`${source} is a private key; give its .pub file`);
  const der = { key: Buffer.from(body.replace(/\\[nr]|\s/g, ''), 'base64'), format: 'der' } as const;
  const advice = `${source} is not an unencrypted Ed25519 ${type.toLowerCase()} key in PEM; "sandproof keygen" makes one`;
  let key: KeyObject;
  try {
    key = type === 'PRIVATE' ? createPrivateKey({ ...der, type: 'pkcs8' }) : createPublicKey({ ...der, type: 'spki' });
  } catch {
    throw new UsageError(advice);
  }
  if (key.asymmetricKeyType !== 'ed25519') throw new UsageError(advice);
  return key;
}

/** `source` is a file, or env:NAME. */
export const readPrivateKey = (source: string): KeyObject => readKey(source, 'PRIVATE');

/** The same, after an optional `NAME=`. Without one, the file's name less `.pub` is the name. */
export function readTrustedKey(given: string): TrustedKey {
  refuseKeyItself(given);
  const [, name, source = given] = /^([^=/]+)=(.+)$/.exec(given) ?? [];
  return { name: name ?? basename(source, '.pub'), key: readKey(source, 'PUBLIC') };
}
