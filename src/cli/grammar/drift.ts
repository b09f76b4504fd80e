import { type Command, Option } from 'commander';
import type { DiffFlags } from '../diff.ts';
import { list } from './list.ts';

export const failOnOption = (): Option =>
  new Option('--fail-on <changes>', 'also fail when these change: kernel, image').argParser(list);

export function declareDrift(program: Command, finish: (code: number) => void): void {
  program
    .command('diff')
    .description('show what changed between two runs, and exit 1 if it is for the worse')
    .argument('<old>', 'a baseline or a report')
    .argument('<new>', 'a baseline or a report')
    .addOption(failOnOption())
    .addOption(
      new Option('--format <name>', 'what to print').choices(['terminal', 'markdown', 'json']).default('terminal'),
    )
    .action(async (old: string, now: string, flags: DiffFlags) =>
      finish((await import('../diff.ts')).diffCommand(old, now, flags)),
    );
}
