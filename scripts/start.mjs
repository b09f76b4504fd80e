// npm start: the core matrix on the reference sandbox, from a fresh clone.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { run, setUp } from './lib/bootstrap.mjs';
import { root, say } from './lib/project.mjs';
import { FOR_REFERENCE } from './lib/system-packages.mjs';

setUp({ packages: FOR_REFERENCE, build: 'if-stale' });

// On Ctrl-C the run cleans up and writes a partial report: wait for it.
process.on('SIGINT', () => {});
const command = ['dist/cli.js', 'run', '--reference', '--suite', 'core', ...process.argv.slice(2)];
// On cgroup v2 the reference can limit memory only in a group that systemd has delegated.
const delegate = join(root, 'fixtures/reference/delegate.sh');
const prefix = spawnSync(delegate, ['true'], { stdio: 'ignore' }).status === 0 ? [delegate] : [];
process.exitCode = run([...prefix, process.execPath, ...command]);
if (process.exitCode === 1 && process.getuid() !== 0)
  say('\nWithout root or a delegated cgroup the reference cannot limit memory or CPU, so those checks rightly fail.');
