// The user's own commands, which must work in the sandbox.
import { isMap } from '../base/json.ts';
import { resolveCommands } from './commands.ts';
import type { Root } from './resolve.ts';
import { NeedsShell } from './shell-syntax.ts';
import { splitCommand } from './words.ts';

type Written = string | (string | number | boolean)[];

/** The name of a job that was given none. */
export const jobName = (index: number): string => `job-${index + 1}`;

/** A line that needs a shell gets the sandbox's own. */
export function jobWords(written: Written, cwd: string): string[] {
  try {
    return splitCommand(Array.isArray(written) ? written.map(String) : written, cwd);
  } catch (error) {
    if (error instanceof NeedsShell && typeof written === 'string') return ['sh', '-c', written];
    throw error;
  }
}

export function resolveJobs(root: Root, cwd: string): Record<string, string[]> {
  const words = (written: Written): string[] => jobWords(written, cwd);
  if (isMap(root.values.jobs)) return resolveCommands(root, root.section('jobs'), null, cwd, words);
  const listed = root.list('jobs', words);
  return Object.fromEntries(listed.map((command, index) => [jobName(index), command]));
}
