import { json } from '../base/escape.ts';
import { driftSection } from '../formats/markdown-drift.ts';
import { renderDrift } from '../formats/terminal-drift.ts';
import { baselineOf } from '../report/baseline.ts';
import { readComparable } from '../report/read-baseline.ts';
import { driftExitCode } from '../report/status.ts';
import { compare, usableBaseline } from '../workflows/drift/compare.ts';
import { print, terminalOptions } from './output.ts';

export interface DiffFlags {
  failOn?: string[];
  format: 'terminal' | 'markdown' | 'json';
}

export function diffCommand(oldPath: string, newPath: string, { failOn, format }: DiffFlags): number {
  const old = usableBaseline(readComparable(oldPath), oldPath);
  const now = readComparable(newPath, 'report');
  const drift = compare(old, now, { failOn });
  const { declared } = now.configuration;
  if (format === 'json') print(json(drift));
  else if (format === 'markdown') print(driftSection(drift, declared));
  else print(renderDrift(drift, terminalOptions(process.stdout), declared));
  return driftExitCode(drift, baselineOf(now).run === 'complete');
}
