// Writes a run's baseline beside its report.
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '../evidence/atomic.ts';
import type { Report } from '../evidence/report.ts';
import { renderBaseline } from './baseline.ts';

const isSameFile = (a: string, b: string): boolean =>
  existsSync(a) && existsSync(b) && realpathSync(a) === realpathSync(b);

/**
 * Gives the path that it wrote. A run that fails the gate never replaces the baseline that it was held to, at
 * `heldTo`, or running it again would pass.
 */
export function writeBaseline(report: Report, folder: string, heldTo?: string): string {
  const usual = join(folder, 'baseline.json');
  const keep = heldTo !== undefined && Boolean(report.drift?.reasons.length) && isSameFile(usual, heldTo);
  const path = keep ? join(folder, 'baseline.new.json') : usual;
  writeAtomically(path, renderBaseline(report));
  return path;
}
