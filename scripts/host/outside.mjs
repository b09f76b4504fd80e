// The test host from outside: makes its cgroups and disk folder, starts it in namespaces, and sees it gone.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { constants } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fs } from 'zx';
import { findProgram, root, say, stop } from '../lib/project.mjs';
import { createGroup, needsOwnScope, ownHierarchies } from './cgroups.mjs';
import { exitCodeOf, keptEnvironment } from './common.mjs';

/** @type {NodeJS.Signals[]} */
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
const NAMESPACES = ['--net', '--mount', '--pid', '--ipc', '--uts', '--cgroup', '--mount-proc'];
const JOIN_GROUPS = 'while [ "$1" != -- ]; do echo $$ >"$1/cgroup.procs" || exit; shift; done; shift; exec "$@"';
// A shell that waits for a command also reaps every orphan, which is all that PID 1 has to do.
const INIT = ['sh', '-c', '"$@"; exit $?', 'init'];

/** Starts over behind `prefix`, which supplies what this process lacks. */
function startAgain(prefix, command) {
  const variables = Object.entries(keptEnvironment()).map(([name, value]) => `${name}=${value}`);
  const words = [...prefix, 'env', ...variables, process.execPath, join(root, 'scripts/host.mjs'), ...command];
  const child = spawn(words[0], words.slice(1), { stdio: 'inherit' });
  for (const signal of SIGNALS) process.on(signal, () => child.kill(signal));
  return exitCodeOf(child);
}

/**
 * Runs `command` in a new test host, and returns its exit code once nothing of that host is left.
 * A `yielding` host gets little of the processors while another wants them, and prints only when it has ended.
 */
export async function runInTestHost(command, { yielding = false } = {}) {
  if (process.getuid() !== 0) {
    if (!findProgram('sudo')) stop('The test host needs root, and there is no sudo here. Run this as root.');
    say('The test host needs root: using sudo.');
    return startAgain(['sudo'], command);
  }
  const hierarchies = ownHierarchies();
  if (needsOwnScope(hierarchies))
    return startAgain(['systemd-run', '--quiet', '--scope', '-p', 'Delegate=yes'], command);

  const name = `sandproof-host-${randomBytes(6).toString('hex')}`;
  const disk = join('/var/tmp', name);
  const groups = hierarchies.map((hierarchy) => join(hierarchy.own, name));
  const janitor = spawn('sh', [join(root, 'scripts/host/janitor.sh'), disk, ...groups], {
    detached: true,
    stdio: ['pipe', 'ignore', 'inherit'],
  });
  const cleaned = exitCodeOf(janitor);
  try {
    fs.mkdirSync(disk, { mode: 0o700 });
    for (const hierarchy of hierarchies) createGroup(hierarchy, name, yielding);
    const inside = [process.execPath, join(root, 'scripts/host/inside.mjs'), JSON.stringify({ disk, hierarchies })];
    const isolate = ['setpriv', '--pdeathsig', 'KILL', 'unshare', ...NAMESPACES, '--fork', '--kill-child'];
    const host = spawn('sh', ['-c', JOIN_GROUPS, 'sh', ...groups, '--', ...isolate, ...INIT, ...inside, ...command], {
      env: keptEnvironment(),
      stdio: yielding ? ['ignore', 'pipe', 'pipe'] : 'inherit',
    });
    const printed = yielding && Promise.all([text(host.stdout), text(host.stderr)]);
    let interrupted;
    for (const signal of SIGNALS) {
      process.on(signal, () => {
        interrupted = 128 + constants.signals[signal];
        host.kill('SIGKILL');
      });
    }
    const code = await exitCodeOf(host);
    if (printed) console.log((await printed).join(''));
    return interrupted ?? code;
  } catch (error) {
    say(`Cannot start the test host: ${error.message}`);
    return 1;
  } finally {
    janitor.stdin.end();
    await cleaned;
  }
}
