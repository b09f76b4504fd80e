import { UsageError } from '../errors.ts';
import { findReports } from '../evidence/find.ts';
import { readReport } from '../evidence/read.ts';
import { type Fleet, type FleetMember, fleetExitCode, mergeReports } from '../fleet/merge.ts';
import { json } from '../formats/escape.ts';
import { renderFleet } from '../formats/fleet.ts';
import { renderFleetMarkdown } from '../formats/fleet-markdown.ts';
import type { TerminalOptions } from '../formats/layout.ts';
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
