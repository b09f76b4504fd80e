import { json } from '../base/escape.ts';
import { blindSpotLine } from '../formats/drift-wording.ts';
import { driftSection } from '../formats/markdown-drift.ts';
import { renderDrift } from '../formats/terminal-drift.ts';
import { baselineOf } from '../report/baseline.ts';
import { readComparable } from '../report/read-baseline.ts';
import { driftExitCode } from '../report/status.ts';
import { compare, usableBaseline } from '../workflows/drift/compare.ts';
import { print, terminalOptions } from './output.ts';
import { sayEach } from './say-each.ts';

export interface DiffFlags {
  failOn?: string[];
  allowChanged?: string[];
  format: 'terminal' | 'markdown' | 'json';
}

export function diffCommand(oldPath: string, newPath: string, { format, ...options }: DiffFlags): number {
  const old = usableBaseline(readComparable(oldPath), oldPath);
  const now = readComparable(newPath, 'report');
  const drift = compare(old, now, options);
  const { declared } = now.configuration;
  if (format === 'json') print(json(drift));
  else if (format === 'markdown') print(driftSection(drift, declared));
  else print(renderDrift(drift, terminalOptions(process.stdout), declared));
  if (format === 'terminal' && drift.reasons.length === 0) sayEach([blindSpotLine(now.configuration)]);
  return driftExitCode(drift, baselineOf(now).run === 'complete');
}
