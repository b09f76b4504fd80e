import { generateKeyPairSync } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { codeOf, messageOf, UsageError } from '../../base/errors.ts';
import { keyIdOf } from './keys.ts';

const CAUSES: Record<string, string> = {
  EEXIST: 'it exists, and a key is never overwritten',
  ENOENT: 'its folder does not exist',
};

function create(path: string, content: string | Buffer, mode: number): void {
  try {
    writeFileSync(path, content, { flag: 'wx', flush: true, mode });
  } catch (error) {
    throw new UsageError(`cannot write ${path}: ${CAUSES[codeOf(error) ?? ''] ?? messageOf(error)}`);
  }
}

/** Writes `path` and `path.pub`, or neither. Gives the key's id. */
export function keygen(path: string): string {
  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  create(path, privateKey.export({ type: 'pkcs8', format: 'pem' }), 0o600);
  try {
    create(`${path}.pub`, publicKey.export({ type: 'spki', format: 'pem' }), 0o644);
  } catch (error) {
    rmSync(path);
    throw error;
  }
  return keyIdOf(publicKey);
}
