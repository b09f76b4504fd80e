import { UsageError } from '../base/errors.ts';
import { json } from '../base/escape.ts';
import type { TerminalOptions } from '../formats/layout.ts';
import { findReports } from '../report/find.ts';
import { readReport } from '../report/read.ts';
import { renderFleet } from '../workflows/fleet/fleet.ts';
import { renderFleetMarkdown } from '../workflows/fleet/fleet-markdown.ts';
import { type Fleet, type FleetMember, fleetExitCode, mergeReports } from '../workflows/fleet/merge.ts';
import { deliver } from './deliver.ts';

export interface MergeFlags {
  format: keyof typeof FORMATS;
  out?: string;
}

const FORMATS = {
  terminal: renderFleet,
  markdown: renderFleetMarkdown,
  json,
} satisfies Record<string, (fleet: Fleet, options: TerminalOptions) => string>;

function* membersIn(files: string[]): Generator<FleetMember> {
  const refusals: UsageError[] = [];
  for (const file of files) {
    try {
      const report = readReport(file);
      yield { name: report.run.node || file, report };
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      refusals.push(error);
      yield { name: file, problem: error.message };
    }
  }
  // With not one report, the command line is wrong, and not the fleet.
  if (refusals.length === files.length) throw refusals[0];
}

export function mergeCommand(paths: string[], { format, out }: MergeFlags): number {
  const files = findReports(paths);
  const fleet = mergeReports(membersIn(files));
  deliver((terminal) => FORMATS[format](fleet, terminal), out, files);
  return fleetExitCode(fleet);
}
