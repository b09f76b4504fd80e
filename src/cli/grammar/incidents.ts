import type { Command } from 'commander';
import type { DrillFlags } from '../drill.ts';
import { afterDashes, wholeNumber } from './values.ts';

export function declareIncidents(program: Command, finish: (code: number) => void): void {
  program
    .command('drill')
    .description('rehearse an incident: inject its faults, and time their containment')
    .usage('<file> [options] [--reference | -- SANDBOX COMMAND...]')
    .argument('<file>', 'a scenario, or the name of one that ships with sandproof')
    .argument('[command...]', "the sandbox's command line")
    .option('-c, --contract <file>', 'the contract (default: sandproof.yaml, .yml or .json)')
    .option('--reference', 'drill the reference sandbox that ships with sandproof')
    .option('--out <dir>', 'where report.json and its renderings go', 'reports')
    .option('--seed <n>', 'fixes when the faults strike', wholeNumber)
    .action(async (file: string, command: string[], flags: DrillFlags) =>
      finish(await (await import('../drill.ts')).drillCommand(file, { ...flags, command: afterDashes(command) })),
    );
}
