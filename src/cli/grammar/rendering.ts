import { type Command, Option } from 'commander';
import type { FormatName } from '../../formats/index.ts';
import type { CompareFlags } from '../compare.ts';
import type { MergeFlags } from '../merge.ts';
import type { RenderFlags } from '../render.ts';

const FORMAT_NAMES: FormatName[] = ['terminal', 'markdown', 'summary', 'prometheus', 'junit', 'sarif', 'html'];

const formatOption = (names: string[]): Option =>
  new Option('--format <name>', 'what to make').choices(names).default('terminal');

const outOption = (): Option => new Option('--out <file>', 'where it goes (default: standard output)');

export function declareRendering(program: Command, finish: (code: number) => void): void {
  program
    .command('render')
    .description('make any format from a stored report')
    .argument('<report>', 'a report.json')
    .addOption(formatOption(FORMAT_NAMES))
    .addOption(outOption())
    .option('--verbose', 'on a terminal, list every check, with all that it saw')
    .option('-c, --contract <file>', 'the file that SARIF results point to (default: sandproof.yaml)')
    .action(async (path: string, flags: RenderFlags) =>
      finish((await import('../render.ts')).renderCommand(path, flags)),
    );

  program
    .command('compare')
    .description('show checks by backend, with start-up time and what is still assumed')
    .argument('<report...>', 'reports, or folders that hold them')
    .addOption(formatOption(['terminal', 'markdown', 'html', 'json']))
    .addOption(outOption())
    .action(async (paths: string[], flags: CompareFlags) =>
      finish((await import('../compare.ts')).compareCommand(paths, flags)),
    );

  program
    .command('merge')
    .description("group a fleet's reports by fingerprint, and show the odd nodes first")
    .argument('<report...>', 'reports, or folders that hold them')
    .option('--max-age <time>', 'a node whose report is older, such as 2h, gave no answer')
    .option('--expect <file>', 'the nodes that must have reported, one on each line')
    .addOption(formatOption(['terminal', 'markdown', 'json', 'prometheus']))
    .addOption(outOption())
    .action(async (paths: string[], flags: MergeFlags) =>
      finish((await import('../merge.ts')).mergeCommand(paths, flags)),
    );
}
