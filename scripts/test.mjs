// npm test: vitest inside the test host, from a fresh clone.
import { setUp } from './lib/bootstrap.mjs';
import { FOR_TESTS } from './lib/system-packages.mjs';

setUp({ packages: FOR_TESTS, build: 'always', needsRoot: true });

const { provideTestTools } = await import('./lib/test-tools.mjs');
await provideTestTools();

const { provideKernel } = await import('./guest/kernel.mjs');
await provideKernel();

const { runInTestHost } = await import('./host/outside.mjs');
const vitest = ['node', 'node_modules/vitest/vitest.mjs', 'run'];
const chosen = process.argv.slice(2);
// Without root, each host would ask for it. The long tests of backends measure time too.
if (chosen.length > 0 || process.env.WHOLE_TABLE || process.getuid() !== 0) {
  process.exitCode = await runInTestHost([...vitest, ...chosen]);
} else {
  const codes = await Promise.all([
    runInTestHost([...vitest, '--project', 'timed']),
    runInTestHost([...vitest, '--project', 'unhurried'], { yielding: true }),
  ]);
  process.exitCode = Math.max(...codes);
}
