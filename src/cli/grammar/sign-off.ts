import { type Command, InvalidArgumentError } from 'commander';
import type { ReplayFlags } from '../replay.ts';
import type { SignoffFlags } from '../signoff.ts';
import type { VerifyFlags } from '../verify.ts';
import { afterDashes, names } from './values.ts';

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function atLeastOne(value: string): number {
  if (!/^[1-9]\d{0,2}$/.test(value)) throw new InvalidArgumentError('It must be a whole number, 1 or more.');
  return Number(value);
}

/** An empty one is most likely an unset variable, and must not switch the demand off. */
function releaseName(value: string): string {
  if (!/^[^\p{C}]{1,200}$/u.test(value.trim()))
    throw new InvalidArgumentError('It must be one line of 1 to 200 characters.');
  return value.trim();
}

export function declareSignOff(program: Command, finish: (code: number) => void): void {
  program
    .command('keygen')
    .description('make an Ed25519 key pair for signing reports')
    .requiredOption('--out <key>', 'writes KEY and KEY.pub, and never overwrites')
    .action(async (flags: { out: string }) => (await import('../keygen.ts')).keygenCommand(flags));

  program
    .command('signoff')
    .description('judge a report again, and sign it if it is fit for release')
    .argument('<report>')
    .requiredOption('--key <key>', 'the private key: a file, or env:NAME')
    .option('--release <name>', 'the release that the signature is for, such as v1.4.0', releaseName)
    .option('--waivers <file>', 'waivers for failed and inconclusive checks, in YAML or JSON')
    .option('--partial', 'accept a run with deselected checks')
    .option('-c, --contract <file>', "load this contract's modules, to judge their checks again")
    .option('--as-recorded <ids>', 'accept the stored verdicts of these checks if they cannot be judged again', names)
    .option('--envelope <file>', 'where the signatures go (default: beside the report, as NAME.signoff.json)')
    .option('--replace', 'start a new envelope instead of adding a signature')
    .action(async (report: string, flags: SignoffFlags) =>
      finish(await (await import('../signoff.ts')).signoffCommand(report, flags)),
    );

  program
    .command('verify')
    .description("check a report's sign-off")
    .usage('<report> --key <key> [options] [-- SANDBOX COMMAND...]')
    .argument('<report>')
    .argument('[command...]', 'like --current, for this sandbox')
    .requiredOption(
      '--key <key>',
      'a public key that you trust: [NAME=]FILE or [NAME=]env:VARIABLE; repeatable',
      repeated,
    )
    .option('--envelope <file>', 'the signatures (default: beside the report, as NAME.signoff.json)')
    .option('--partial', 'accept a run with deselected checks')
    .option('--release <name>', 'it must have been signed for this release', releaseName)
    .option('--out <page>', 'once it is verified, write a printable HTML page')
    .option('--max-age <time>', 'refuse a run older than this, such as 7d')
    .option('--require <ids>', 'these checks or promises must have passed; a waiver does not count', names)
    .option('--signers <n>', 'how many distinct keys must have signed (default: 1)', atLeastOne)
    .option('--approved', "every waiver's approver must have signed")
    .option('--current', 'start the sandbox of sandproof.yaml, which must still have the signed fingerprint')
    .option('-c, --contract <file>', 'like --current, with this contract')
    .option('--reference', 'like --current, for the reference sandbox')
    .option('--allow-changed <parts>', 'parts of the fingerprint that may differ, such as host,harness', names)
    .action(async (report: string, command: string[], flags: VerifyFlags) =>
      finish(await (await import('../verify.ts')).verifyCommand(report, afterDashes(command), flags)),
    );

  program
    .command('replay')
    .description("run a report's checks again with its seed, and say what reproduced")
    .usage('<report> [options] [--offline | --reference | -- SANDBOX COMMAND...]')
    .argument('<report>')
    .argument('[command...]', "today's sandbox")
    .option('-c, --contract <file>', 'the contract (default: sandproof.yaml, .yml or .json)')
    .option('--reference', 'replay on the reference sandbox that ships with sandproof')
    .option('--recorded-command', 'run the command that the report holds; read it first')
    .option('--offline', 'judge the stored observations again, and start nothing')
    .option('--intercept', 'as for run; never taken from the report')
    .option('--live <groups>', 'as for run; never taken from the report', names)
    .option('--out <dir>', "where the replay's own report goes", 'reports/replay')
    .action(async (report: string, command: string[], flags: ReplayFlags) =>
      finish(await (await import('../replay.ts')).replayCommand(report, afterDashes(command), flags)),
    );
}
