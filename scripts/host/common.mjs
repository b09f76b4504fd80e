import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { constants } from 'node:os';

/** Names that the test host and the tests agree on. */
export const facts = JSON.parse(readFileSync(new URL('facts.json', import.meta.url), 'utf8'));

/** The only variables that enter the test host. */
const KEPT = [
  'PATH',
  'CI',
  'TERM',
  'TEST_TOOLS',
  'SARIF_SCHEMA',
  'DOCKER_SECCOMP',
  'WHOLE_TABLE',
  'ALL_KINDS',
  'RECORD',
  'SEEDS',
  'FREE',
  'MUTANTS',
];

export function keptEnvironment() {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => KEPT.includes(name)));
}

export async function exitCodeOf(child) {
  const [code, signal] = await once(child, 'exit');
  return code ?? 128 + constants.signals[signal];
}
