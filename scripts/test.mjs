// npm test: vitest inside the test host, from a fresh clone.
import { setUp } from './lib/bootstrap.mjs';
import { FOR_TESTS } from './lib/system-packages.mjs';

setUp({ packages: FOR_TESTS, build: 'always' });

const { provideTestTools } = await import('./lib/test-tools.mjs');
await provideTestTools();

const { provideKernel } = await import('./guest/kernel.mjs');
await provideKernel();

const { runInTestHost } = await import('./host/outside.mjs');
const vitest = ['node', 'node_modules/vitest/vitest.mjs', 'run'];
process.exitCode = await runInTestHost([...vitest, ...process.argv.slice(2)]);
