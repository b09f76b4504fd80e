// Only the command line's grammar. Each command's code loads when it is called.

import { Command, CommanderError } from 'commander';
import { messageOf, UsageError } from '../base/errors.ts';
import { packageVersion } from '../base/package.ts';
import { LIVE_GROUPS } from '../contract/live.ts';
import { AGENT_NAMES } from '../contract/names.ts';
import { EXIT } from '../report/status.ts';
import type { CalibrateFlags } from './calibrate.ts';
import { allowChangedOption, declareDrift, failOnOption } from './grammar/drift.ts';
import { declareIncidents } from './grammar/incidents.ts';
import { dialectOption, likeOption } from './grammar/like.ts';
import { list } from './grammar/list.ts';
import { declareRendering } from './grammar/rendering.ts';
import { declareSignOff } from './grammar/sign-off.ts';
import { wholeNumber } from './grammar/values.ts';
import type { HardenFlags } from './harden.ts';
import { complain, printError } from './output.ts';
import type { RunFlags } from './run.ts';

/** A command that judges nothing leaves it as it is. */
let code: number = EXIT.ok;

function finish(outcome: number): void {
  code = outcome;
}

const program = new Command('sandproof')
  .description('Tests which promises your sandbox keeps, and writes evidence that someone else can check.')
  .version(packageVersion())
  .enablePositionalOptions()
  .exitOverride()
  // The value of a flag that is not ours may be a secret.
  .configureOutput({
    outputError: (text) => printError(text.replace(/(unknown option '(?:--[^=']*|-[^-'])).*'/s, "$1'")),
  })
  .addHelpText(
    'after',
    `
Start with the command line that production uses:
  sandproof run -- docker run --rm --network none my-image

Exit codes: 0 passed, 1 failed, 2 bad usage or configuration, 3 no answer`,
  );

/** A command with the flags that every run takes. */
const running = (name: string): Command =>
  program
    .command(name)
    .option('-c, --contract <file>', 'the contract (default: sandproof.yaml, .yml or .json)')
    .option('--suite <name>', 'which checks to run (default: full)')
    .option('--only <ids>', 'only these checks or promises, separated by commas', list)
    .option('--out <dir>', 'where report.json and its renderings go', 'reports')
    .option('--baseline <file>', 'a baseline or a report; only a change for the worse then fails the run')
    .addOption(failOnOption())
    .addOption(allowChangedOption())
    .option('--seed <n>', 'fixes timing and order', wholeNumber)
    .option('--verbose', 'list every check, with all that it saw')
    .option('--plan', 'show what a run would do and cost, and start nothing');

running('run')
  .description('run the checks on a sandbox')
  .usage('[options] [--reference | -- SANDBOX COMMAND...]')
  .argument('[command...]', "the sandbox's command line; the probe is added at its end, or replaces {workload}")
  .addOption(likeOption())
  .addOption(dialectOption())
  .option('--language <name>', 'the sandbox takes source code, as {code} or {code.file}: javascript or python')
  .option('--no-jobs', "do not run the contract's jobs")
  .option('--intercept', "dial behind the host's firewall, and drop each packet before it leaves (needs root)")
  .option('--live [groups]', `make real handshakes with these address groups: ${LIVE_GROUPS.join(', ')}`, list)
  .option('--nodes <selector>', 'on Kubernetes, run on each node that this label selector picks ("" for all)')
  .option('--nodes-at-once <n>', 'how many of them at a time (default: 4)', wholeNumber)
  .option('--reference', 'test the reference sandbox that ships with sandproof')
  .passThroughOptions()
  .action(async (command: string[], flags: RunFlags) =>
    finish(await (await import('./run.ts')).runCommand(command, flags)),
  );

running('agent')
  .description("test a coding agent's own rules, each by each route, with no account and no network")
  .usage("NAME [options] [-- THE AGENT'S OWN FLAGS...]")
  .argument('<name>', AGENT_NAMES.join(', '))
  .argument('[flags...]', 'the flags that you start it with')
  .option('--project <dir>', 'the project whose settings it reads (default: the working folder)')
  .option('--with-hooks', 'start your hooks, plugins and MCP servers too')
  .action(async (agent: string, words: string[], flags: RunFlags) =>
    finish(await (await import('./run.ts')).runCommand(words, { ...flags, agent })),
  );

program
  .command('harden')
  .description('change a sandbox until it passes and your jobs still work, and write the new command')
  .usage('[options] -- SANDBOX COMMAND...')
  .argument('[command...]', "the sandbox's command line")
  .option(
    '--try <command>',
    'a job that must work in the sandbox; give it once for each',
    (job, jobs: string[] = []) => [...jobs, job],
  )
  .option('-c, --contract <file>', 'the contract (default: sandproof.yaml, .yml or .json)')
  .option(
    '--sample <point=folder>',
    'jobs get a copy of this folder, in place of a copy of what is mounted there',
    (sample, samples: string[] = []) => [...samples, sample],
  )
  .addOption(likeOption())
  .addOption(dialectOption())
  .option('--suite <name>', 'which checks to mend (default: full)')
  .option('--out <dir>', 'where the command, its files, a contract and the report go', 'hardened')
  .passThroughOptions()
  .action(async (command: string[], flags: HardenFlags) =>
    finish(await (await import('./harden.ts')).hardenCommand(command, flags)),
  );

program
  .command('discover')
  .description('list what can be tested here, each with the command that tests it; it starts nothing')
  .option('--json', 'print JSON')
  .action(async (flags: { json?: boolean }) => (await import('./discover.ts')).discoverCommand(flags));

program
  .command('checks')
  .description('list the checks')
  .option('-c, --contract <file>', "include this contract's own checks")
  .option('--json', 'print JSON')
  .action(async (flags: { json?: boolean; contract?: string }) => (await import('./checks.ts')).checksCommand(flags));

program
  .command('explain')
  .description('say what a check does, and how to mend its failure')
  .argument('<id>')
  .option('-c, --contract <file>', "include this contract's own checks")
  .action(async (id: string, flags: { contract?: string }) => (await import('./explain.ts')).explainCommand(id, flags));

program
  .command('calibrate')
  .description('run sandboxes that are weakened on purpose, to show which checks are able to fail on this machine')
  .option('--only <ids>', 'only these checks or promises, separated by commas', list)
  .option('--image <image>', 'an image that Docker already has (default: an empty one, made and removed)')
  .option('--kernel <file>', 'a Linux kernel for the weakened microVMs (default: they are not tried)')
  .option('--runtime <name>', 'bubblewrap, docker, microvm or agent (default: all)')
  .option('--json', 'print JSON')
  .action(async (flags: CalibrateFlags) => finish(await (await import('./calibrate.ts')).calibrateCommand(flags)));

program
  .command('clean')
  .description('remove what killed runs left behind')
  .option('-c, --contract <file>', 'the contract of a service that may still hold sandboxes or kernels')
  .action(async (flags: { contract?: string }) => finish(await (await import('./clean.ts')).cleanCommand(flags)));

for (const declare of [declareDrift, declareRendering, declareSignOff, declareIncidents]) declare(program, finish);

function explain(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  const known = error instanceof UsageError;
  complain(known ? error.message : `internal error: ${(error instanceof Error && error.stack) || messageOf(error)}`);
  return known ? EXIT.usage : EXIT.undecided;
}

// A command that waits for something which can no longer happen ends without a word. That must not read as a pass.
process.exitCode = EXIT.undecided;

void program
  .parseAsync()
  .then(() => code, explain)
  .then((final) => {
    process.exitCode = final;
    // A timer or a socket that a check's module left open must not keep the command alive.
    const flushed = (): boolean => process.stdout.writableLength + process.stderr.writableLength === 0;
    setInterval(() => flushed() && process.exit(), 1000).unref();
  });
