// Writing a first contract without replacing one.
import { lstatSync, writeFileSync } from 'node:fs';
import { messageOf, UsageError } from '../../base/errors.ts';
import { writeAtomically } from '../../host/atomic.ts';

export const CONTRACT_FILE = 'sandproof.yaml';

export function refuseExisting(force: boolean): void {
  const exists = (name: string): boolean => lstatSync(name, { throwIfNoEntry: false }) !== undefined;
  const other = ['sandproof.yml', 'sandproof.json'].find(exists);
  if (other) throw new UsageError(`${other} is already this folder's contract; move it away to write ${CONTRACT_FILE}`);
  if (!force && exists(CONTRACT_FILE)) throw new UsageError(`${CONTRACT_FILE} already exists; --force replaces it`);
}

export function writeContract(text: string, force: boolean): void {
  if (force) {
    writeAtomically(CONTRACT_FILE, text);
    return;
  }
  try {
    writeFileSync(CONTRACT_FILE, text, { flag: 'wx' });
  } catch (error) {
    throw new UsageError(`cannot write ${CONTRACT_FILE}: ${messageOf(error)}`);
  }
}
