// npm test: vitest inside the test host, from a fresh clone. It takes a check's id, --rest, --all or vitest's arguments.
import { existsSync } from 'node:fs';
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
const part = chosen.length === 0 ? 'first' : /^--(rest|all)$/.exec(chosen.join(' '))?.[1];
const ofPart = ['env', `TEST_PART=${part}`, ...vitest];

/** For a check's id: the tests of its judge, and its twins. */
function filtersFor([id = '', ...others]) {
  if (
    !/^[a-z]+\.[a-z\d-]+$/.test(id) ||
    !existsSync(new URL(`../src/checks/${id.replace('.', '/')}.ts`, import.meta.url))
  )
    return [id, ...others];
  return ['src/checks/judges.test.ts', 'test/twins.test.ts', '-t', `^${id} `, ...others];
}

if (!part) {
  process.exitCode = await runInTestHost([...vitest, ...filtersFor(chosen)]);
} else if (process.getuid() !== 0) {
  // Each of two hosts would ask for root.
  process.exitCode = await runInTestHost(ofPart);
} else {
  const codes = await Promise.all([
    runInTestHost([...ofPart, '--project', 'timed']),
    // Most of these tests wait for a sandbox, so one host alone leaves much of that time unused.
    ...['--shard=1/2', '--shard=2/2'].map((shard) =>
      runInTestHost([...ofPart, '--project', 'unhurried', shard], { yielding: true }),
    ),
  ]);
  process.exitCode = Math.max(...codes);
}
