// Writes a run's baseline beside its report.
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { writeTogether } from '../../host/atomic.ts';
import type { OutFolder } from '../../host/folder.ts';
import { renderBaseline } from '../../report/baseline.ts';
import type { Report } from '../../report/types.ts';

const isSameFile = (a: string, b: string): boolean =>
  existsSync(a) && existsSync(b) && realpathSync(a) === realpathSync(b);

/**
 * Gives the path that it wrote. A run that fails the gate never replaces the baseline that it was held to, at
 * `heldTo`, or running it again would pass.
 */
export function writeBaseline(report: Report, out: OutFolder, heldTo?: string): string[] {
  const usual = join(out.real, 'baseline.json');
  const keep = heldTo !== undefined && Boolean(report.drift?.reasons.length) && isSameFile(usual, heldTo);
  return writeTogether(out, { [keep ? 'baseline.new.json' : 'baseline.json']: renderBaseline(report) });
}
