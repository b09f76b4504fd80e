// npm run bench: the speed and memory targets, measured in the test host.
import { setUp } from './lib/bootstrap.mjs';
import { FOR_TESTS } from './lib/system-packages.mjs';

setUp({ packages: FOR_TESTS, build: 'always' });

await (await import('./lib/runtimes.mjs')).provideRuntimes();

const { runInTestHost } = await import('./host/outside.mjs');
process.exitCode = await runInTestHost(['node', 'scripts/bench/measure.mjs', ...process.argv.slice(2)]);
