// Takes a fresh clone to a built one. Uses no package, because node_modules may not exist yet.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { findProgram, root, say, stop } from './project.mjs';
import { missingFrom, SYSTEM_PATH } from './system-packages.mjs';

const BUILD_INPUTS = [
  'src',
  'fixtures',
  'probes/javascript',
  'probes/python',
  'scripts',
  'suites',
  'package-lock.json',
];

/**
 * Runs a command in the checkout, and returns its exit code.
 * @param {string[]} command
 * @param {import('node:child_process').StdioOptions} stdio
 */
export function run([program, ...args], stdio = 'inherit') {
  const { status, signal, error } = spawnSync(program, args, { cwd: root, stdio });
  if (error) stop(`Cannot run ${program}: ${error.message}`);
  return status ?? 128 + constants.signals[signal];
}

/** Set-up talks on stderr, so that stdout is the product's alone. */
function mustRun(command) {
  if (run(command, ['ignore', 2, 2]) !== 0) stop(`Set-up failed at: ${command.join(' ')}`);
}

/** The words that run a command as root without a question, or undefined. */
function rootPrefix() {
  if (process.getuid() === 0) return [];
  return spawnSync('sudo', ['-n', 'true']).status === 0 ? ['sudo', '-n'] : undefined;
}

const WITHOUT_ROOT = 'Nothing was set up. "npm start" needs no root.';

/** Before the downloads, which would be for nothing. */
function insistOnRoot({ ask }) {
  if (process.getuid() === 0) return;
  const why = 'The tests need root, for a test host with namespaces and a Docker daemon of its own';
  if (!findProgram('sudo')) stop(`${why}, and there is no sudo here. Run this as root.\n${WITHOUT_ROOT}`);
  if (!ask || rootPrefix()) return;
  say(`${why}: asking sudo.`);
  if (run(['sudo', 'true']) !== 0) stop(`sudo refused. Run this as root.\n${WITHOUT_ROOT}`);
}

function installSystemPackages(packages) {
  const names = missingFrom(packages);
  const prefix = rootPrefix();
  if (!findProgram('apt-get', SYSTEM_PATH)) {
    stop(`Install these with your package manager (the names are Debian's), then try again: ${names.join(' ')}`);
  }
  if (!prefix) {
    stop(
      `That needs root. Run this, then try again:\n\n  sudo apt-get update && sudo apt-get install -y ${names.join(' ')}\n`,
    );
  }
  const apt = [...prefix, 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq'];
  // One unreachable source fails the update, yet need not fail the installation.
  run([...apt, 'update'], ['ignore', 2, 2]);
  mustRun([...apt, 'install', '-y', '--no-install-recommends', ...names]);
  const still = missingFrom(packages);
  if (still.length > 0) stop(`Programs that these packages should provide are still missing: ${still.join(' ')}`);
}

function hasNodeModules() {
  const packagesOf = (file) => JSON.parse(readFileSync(join(root, file), 'utf8')).packages;
  if (!existsSync(join(root, 'node_modules/.package-lock.json'))) return false;
  const installed = packagesOf('node_modules/.package-lock.json');
  return Object.entries(packagesOf('package-lock.json')).every(
    ([path, wanted]) => path === '' || wanted.optional || installed[path]?.version === wanted.version,
  );
}

function lastChange(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.mtimeMs ?? 0;
  return Math.max(stats.mtimeMs, ...readdirSync(path).map((name) => lastChange(join(path, name))));
}

function isBuilt() {
  const built = lastChange(join(root, 'dist'));
  return existsSync(join(root, 'dist/cli.js')) && BUILD_INPUTS.every((input) => lastChange(join(root, input)) < built);
}

/** The bundler loads on these, and fails without a word on any other. */
export function canBuildOn(version) {
  const [major, minor] = version.split('.').map(Number);
  return (major === 20 && minor >= 19) || (major === 22 && minor >= 12) || major > 22;
}

/** Says what is missing, then sets it up. `build` is 'always', 'if-stale' or 'never'. */
export function setUp({ packages = undefined, build, needsRoot = false }) {
  if (!canBuildOn(process.versions.node))
    stop(`sandproof needs Node 20.19, 22.12 or a later release, and this is ${process.versions.node}.`);
  if (packages && process.platform !== 'linux')
    stop('sandproof runs its sandboxes on Linux. Use a Linux machine or VM.');
  const missing = missingFrom(packages ?? {});
  // A password that is given for the tests is no consent to install daemons.
  if (needsRoot) insistOnRoot({ ask: missing.length === 0 });
  /** @type {[what: string, perform: () => void][]} */
  const steps = [
    missing.length > 0 && [`install system packages: ${missing.join(' ')}`, () => installSystemPackages(packages)],
    !hasNodeModules() && [
      'install the npm packages into node_modules/',
      // One test subject warns that it wants a newer Node, which reads as if sandproof did.
      () => mustRun(['npm', 'ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']),
    ],
    (build === 'always' || (build === 'if-stale' && !isBuilt())) && [
      'build dist/',
      () => mustRun([process.execPath, 'scripts/build.mjs']),
    ],
  ];
  const due = steps.filter(Boolean);
  if (due.length > 0) say(['Setting up first:', ...due.map(([what]) => `  - ${what}`)].join('\n'));
  for (const [, perform] of due) perform();
}
