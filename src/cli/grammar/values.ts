// Readers of arguments that several commands take.
import { InvalidArgumentError } from 'commander';
import { UsageError } from '../../base/errors.ts';

export function wholeNumber(value: string): number {
  if (!/^\d{1,15}$/.test(value)) throw new InvalidArgumentError('It must be a whole number, 0 or more.');
  return Number(value);
}

/** A second file named by mistake must not be run as a sandbox. */
export function afterDashes(command: string[]): string[] {
  if (command.length === 0 || process.argv.at(-command.length - 1) === '--') return command;
  throw new UsageError("name one file; a sandbox's command goes after --");
}

/** An empty list is most likely an unset variable, and must not switch a demand off. */
export function names(value: string, earlier: string[] = []): string[] {
  const given = value.split(/[\s,]+/).filter(Boolean);
  if (given.length === 0) throw new InvalidArgumentError('It names nothing.');
  return [...earlier, ...given];
}
