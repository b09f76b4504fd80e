// What each check observed on both sides of one of its twins, for tests that start no sandbox.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { packageFile } from '../../src/base/package.ts';

const FOLDER = packageFile('test', 'observations');
const written = new Set<string>();

export const recorded = (id: string) => JSON.parse(readFileSync(`${FOLDER}/${id}.json`, 'utf8'));

/** The first twin of each check is kept. */
export function record({ check, change }, kept, broken, contract) {
  if (written.has(check)) return;
  written.add(check);
  const parts = { version: kept.version, change, contract, pass: kept.observation, fail: broken.observation };
  const lines = Object.entries(parts).map(([key, value]) => `"${key}": ${JSON.stringify(value)}`);
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(`${FOLDER}/${check}.json`, `{\n${lines.join(',\n').replaceAll(packageFile(), '/sandproof')}\n}\n`);
}
