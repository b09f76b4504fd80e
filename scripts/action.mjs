// The GitHub Action's step: runs sandproof with the inputs in INPUT_*, then writes the job summary and the outputs.
import { spawn } from 'node:child_process';
import { appendFileSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { split } from 'shlex';
import { exitCodeOf } from './host/common.mjs';
import { root, say } from './lib/project.mjs';

const USAGE_ERROR = 2;

const input = (name) => process.env[`INPUT_${name.toUpperCase().replace('-', '_')}`]?.trim() ?? '';
const out = input('out') || 'reports';
const [markdown, sarif] = [join(out, 'summary.md'), join(out, 'report.sarif')];

function argumentsOf() {
  if (/[\r\n]/.test(out)) throw new Error('the input "out" must be one line');
  const flags = ['contract', 'suite', 'baseline', 'allow-changed']
    .filter(input)
    .map((name) => `--${name}=${input(name)}`);
  try {
    const command = split(input('command').replaceAll('\\\n', ''));
    return ['run', ...flags, `--out=${out}`, ...(command.length > 0 ? ['--', ...command] : [])];
  } catch (error) {
    throw new Error(`the input "command" cannot be split into words: ${error.message}`);
  }
}

async function runSandproof() {
  const child = spawn(process.execPath, [join(root, 'dist/cli.js'), ...argumentsOf()], { stdio: 'inherit' });
  // A cancelled job signals this process alone. The run cleans up and writes a partial report.
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM'])) process.on(signal, () => child.kill(signal));
  return exitCodeOf(child);
}

/** Changes when the file is written, which tells this run's report from an earlier one. */
function stampOf(path) {
  try {
    const { ino, mtimeMs } = statSync(path);
    return `${ino} ${mtimeMs}`;
  } catch {
    return undefined;
  }
}

function append(variable, text) {
  if (process.env[variable]) appendFileSync(process.env[variable], text);
}

const before = stampOf(markdown);
const code = await runSandproof().catch((error) => {
  say(`sandproof: ${error.message}`);
  return USAGE_ERROR;
});
const wrote = stampOf(markdown) !== before;
const noReport = `# sandproof\n\nNo report was written (exit code ${code}). The step's log says why.\n`;
append('GITHUB_STEP_SUMMARY', wrote ? readFileSync(markdown, 'utf8') : noReport);
append('GITHUB_OUTPUT', `exit-code=${code}\nsarif=${wrote ? sarif : ''}\n`);
process.exitCode = code;
