import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { messageOf, UsageError } from '../base/errors.ts';
import { json } from '../base/escape.ts';
import { parseDuration } from '../contract/units.ts';
import type { TerminalOptions } from '../formats/layout.ts';
import { findReports } from '../report/find.ts';
import { readReport } from '../report/read.ts';
import { readExpected } from '../workflows/fleet/expected.ts';
import { renderFleet } from '../workflows/fleet/fleet.ts';
import { renderFleetMarkdown } from '../workflows/fleet/fleet-markdown.ts';
import { renderFleetPrometheus } from '../workflows/fleet/fleet-prometheus.ts';
import { type Fleet, type FleetMember, fleetExitCode, mergeReports } from '../workflows/fleet/merge.ts';
import { deliver } from './deliver.ts';

export interface MergeFlags {
  format: keyof typeof FORMATS;
  out?: string;
  maxAge?: string;
  expect?: string;
}

const FORMATS = {
  terminal: renderFleet,
  markdown: renderFleetMarkdown,
  json,
  prometheus: renderFleetPrometheus,
} satisfies Record<string, (fleet: Fleet, options: TerminalOptions) => string>;

function* membersIn(files: string[], expected: string[] | undefined): Generator<FleetMember> {
  const refusals: UsageError[] = [];
  for (const file of files) {
    try {
      const report = readReport(file);
      yield { name: report.run.node || report.run.host || file, report, file };
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      refusals.push(error);
      const folder = basename(dirname(file));
      // Where nodes are expected, those are named, and not a folder that holds no report.
      if (expected?.includes(folder)) yield { name: folder, problem: error.message };
      else if (!expected || existsSync(file)) yield { name: file, problem: error.message };
    }
  }
  // With not one report, the command line is wrong, and not the fleet.
  if (!expected && refusals.length === files.length) throw refusals[0];
}

function ageIn(text: string): number {
  try {
    return parseDuration(text);
  } catch (error) {
    throw new UsageError(`--max-age: ${messageOf(error)}`);
  }
}

export function mergeCommand(paths: string[], { format, out, maxAge, expect }: MergeFlags): number {
  const options = {
    maxAge: maxAge === undefined ? undefined : ageIn(maxAge),
    expected: expect === undefined ? undefined : readExpected(expect),
  };
  const files = findReports(paths);
  const fleet = mergeReports(membersIn(files, options.expected), options);
  deliver((terminal) => FORMATS[format](fleet, terminal), out, [...files, expect ?? []].flat());
  return fleetExitCode(fleet);
}
