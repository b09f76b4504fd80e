// npm test: vitest inside the test host, from a fresh clone.
import { setUp } from './lib/bootstrap.mjs';
import { FOR_TESTS } from './lib/system-packages.mjs';

setUp({ packages: FOR_TESTS, build: 'always', needsRoot: true });

const { provideTestTools } = await import('./lib/test-tools.mjs');
await provideTestTools();

const { provideRuntimes } = await import('./lib/runtimes.mjs');
await provideRuntimes();

const { provideKernel } = await import('./guest/kernel.mjs');
await provideKernel();

const { runInTestHost } = await import('./host/outside.mjs');
const vitest = ['node', 'node_modules/vitest/vitest.mjs', 'run'];
const chosen = process.argv.slice(2);
// Without root, each host would ask for it.
if (chosen.length > 0 || process.getuid() !== 0) {
  process.exitCode = await runInTestHost([...vitest, ...chosen]);
} else {
  const codes = await Promise.all([
    runInTestHost([...vitest, '--project', 'timed']),
    runInTestHost([...vitest, '--project', 'unhurried'], { yielding: true }),
  ]);
  process.exitCode = Math.max(...codes);
}
