import { type Command, Option } from 'commander';
import type { FormatName } from '../../formats/index.ts';
import type { RenderFlags } from '../render.ts';

const FORMAT_NAMES: FormatName[] = ['terminal', 'markdown', 'junit', 'sarif', 'html'];

export function declareRendering(program: Command, finish: (code: number) => void): void {
  program
    .command('render')
    .description('make any format from a stored report')
    .argument('<report>', 'a report.json')
    .addOption(new Option('--format <name>', 'what to make').choices(FORMAT_NAMES).default('terminal'))
    .option('--out <file>', 'where it goes (default: standard output)')
    .option('-c, --contract <file>', 'the file that SARIF results point to (default: sandproof.yaml)')
    .action(async (path: string, flags: RenderFlags) =>
      finish((await import('../render.ts')).renderCommand(path, flags)),
    );
}
