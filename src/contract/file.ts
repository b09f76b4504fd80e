// Finds the contract file of a folder.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../base/errors.ts';

const NAMES = ['sandproof.yaml', 'sandproof.yml', 'sandproof.json'];

export function findContractFile(cwd: string): string | undefined {
  const found = NAMES.filter((name) => existsSync(join(cwd, name)));
  if (found.length > 1) throw new UsageError(`found ${found.join(' and ')}; remove one, or choose one with -c`);
  return found[0];
}
