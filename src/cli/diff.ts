import { baselineOf } from '../drift/baseline.ts';
import { compare, usableBaseline } from '../drift/compare.ts';
import { readComparable } from '../drift/read.ts';
import { driftExitCode } from '../evidence/status.ts';
import { json } from '../formats/escape.ts';
import { driftSection } from '../formats/markdown-drift.ts';
import { renderDrift } from '../formats/terminal-drift.ts';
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
