// The kinds of probe. Each runs a plan of steps and prints replies, as docs/reference/architecture.md describes.

import { existsSync, readFileSync } from 'node:fs';
import { UsageError } from '../base/errors.ts';
import { packageFile } from '../base/package.ts';
import type { Inventory } from '../report/types.ts';
import { type Plan, planWords } from './protocol.ts';

export type Feature = Inventory['abilities']['lacks'][number];

export interface Probe {
  /** What it cannot try. A check that uses one of these is skipped, and any other step may go unanswered. */
  lacks: Feature[];
  /** It is source code, which a runtime interprets. The host never sees a process of its own. */
  interpreted?: true;
  /** The most bytes of steps that one launch takes, where that is less than a command line's. */
  room?: number;
  /** The file that a delivery brings into the sandbox. */
  program(): Buffer;
  /** A launch's whole workload. `start` are the words by which the sandbox runs that file. */
  words(start: string[], plan: Plan): string[];
}

/** The prebuilt program for this machine's processor. */
export function binaryPath(name: 'probe' | 'range' | 'stage' | 'folders'): string {
  const path = packageFile('probes', 'bin', `${name}-linux-${process.arch}`);
  if (!existsSync(path)) throw new UsageError(`sandproof has probes for x86-64 and arm64, not for ${process.arch}`);
  return path;
}

export const NATIVE_PROBE: Probe = {
  lacks: [],
  program: () => readFileSync(binaryPath('probe')),
  words: (start, plan) => [...start, ...planWords(plan)],
};

export const wasiProbe = (flavour: 'wasi' | 'wasix'): Probe => ({
  ...NATIVE_PROBE,
  lacks: ['kernel', 'processes'],
  program: () => readFileSync(packageFile('probes', 'bin', `probe-${flavour}.wasm`)),
});
