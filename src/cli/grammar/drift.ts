import { type Command, Option } from 'commander';
import type { DiffFlags } from '../diff.ts';
import type { InitFlags } from '../init.ts';
import { dialectOption, likeOption } from './like.ts';
import { list } from './list.ts';
import { names } from './values.ts';

export const failOnOption = (): Option =>
  new Option('--fail-on <changes>', 'also fail when these change: kernel, image').argParser(list);

export const allowChangedOption = (): Option =>
  new Option(
    '--allow-changed <parts>',
    'let reviewed changes of unknown direction through: policy, supervisor, evidence',
  ).argParser(names);

export function declareDrift(program: Command, finish: (code: number) => void): void {
  program
    .command('init')
    .description('look at a sandbox, and write a commented sandproof.yaml for it')
    .usage('[options] -- SANDBOX COMMAND...')
    .argument('[command...]', "the sandbox's command line")
    .option('--from <file>', 'in place of a command: a contract whose sandbox section describes a hosted sandbox')
    .option(
      '--mcp [url]',
      'the command starts an MCP server, or one is at this address: propose its tool that runs code',
    )
    .option('--language <name>', 'the sandbox takes source code: javascript or python')
    .addOption(likeOption())
    .addOption(dialectOption())
    .option('--force', 'replace an existing sandproof.yaml')
    .passThroughOptions()
    .action(async (command: string[], flags: InitFlags) =>
      finish(await (await import('../init.ts')).initCommand(command, flags)),
    );

  program
    .command('doctor')
    .description('say what this machine can test, and how to get the rest')
    .option('--json', 'print JSON')
    .action(async (flags: { json?: boolean }) => (await import('../doctor.ts')).doctorCommand(flags));

  program
    .command('accept')
    .description('print what a run changes, and make it the baseline')
    .argument('<report>', 'a report.json')
    .requiredOption('--baseline <file>', 'the baseline to write')
    .action(async (path: string, flags: { baseline: string }) =>
      finish((await import('../accept.ts')).acceptCommand(path, flags)),
    );

  program
    .command('diff')
    .description('show what changed between two runs, and exit 1 if it is for the worse')
    .argument('<old>', 'a baseline or a report')
    .argument('<new>', 'a baseline or a report')
    .addOption(failOnOption())
    .addOption(allowChangedOption())
    .addOption(
      new Option('--format <name>', 'what to print').choices(['terminal', 'markdown', 'json']).default('terminal'),
    )
    .action(async (old: string, now: string, flags: DiffFlags) =>
      finish((await import('../diff.ts')).diffCommand(old, now, flags)),
    );
}
