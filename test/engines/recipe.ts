// The recipes in fixtures/, as a user would copy them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { packageFile } from '../../src/base/package.ts';
import { BUSYBOX_IMAGE } from '../host/index.ts';

export function recipe(name: string) {
  const folder = packageFile('fixtures', name);
  const text = readFileSync(join(folder, 'sandproof.yaml'), 'utf8');
  const contract = parse(text.replaceAll('{here}', folder).replace('- my-image', `- ${BUSYBOX_IMAGE}`));
  return { ...contract, artifacts: contract.artifacts?.map((path: string) => join(folder, path)) };
}

export const asFiles = (contract: object) => ({ 'sandproof.json': JSON.stringify(contract) });

/** The words, with each that starts like `start` replaced. */
export const swapping = (words: string[], start: string, ...others: string[]) =>
  words.flatMap((word) => (word.startsWith(start) ? others : word));
