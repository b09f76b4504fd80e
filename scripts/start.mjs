// npm start: the core matrix on the reference sandbox, from a fresh clone.
import { run, setUp } from './lib/bootstrap.mjs';
import { FOR_REFERENCE } from './lib/system-packages.mjs';

setUp({ packages: FOR_REFERENCE, build: 'if-stale' });

// On Ctrl-C the run cleans up and writes a partial report: wait for it.
process.on('SIGINT', () => {});
const command = ['dist/cli.js', 'run', '--reference', '--suite', 'core', ...process.argv.slice(2)];
process.exitCode = run([process.execPath, ...command]);
