import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { FIRST, UNHURRIED } from './scripts/lib/lanes.mjs';

/** scripts/test.mjs sets TEST_PART to `first` or `rest`. Without it, every file can be chosen. */
function lane(name: keyof typeof FIRST, include: string[], exclude: string[] = []) {
  const part = process.env.TEST_PART;
  return {
    name,
    include: part === 'first' ? FIRST[name] : include,
    exclude: part === 'rest' ? [...exclude, ...FIRST[name]] : exclude,
  };
}

export default defineConfig({
  // The tests run as root, and must leave none of root's files in the checkout.
  cacheDir: join(tmpdir(), 'vitest-cache'),
  resolve: { alias: [{ find: /^sandproof$/, replacement: fileURLToPath(new URL('dist/index.mjs', import.meta.url)) }] },
  test: {
    projects: [
      { extends: true, test: lane('timed', ['{test,examples}/**/*.test.ts'], UNHURRIED) },
      { extends: true, test: { ...lane('unhurried', UNHURRIED), testTimeout: 300_000 } },
    ],
    reporters: ['default', './scripts/lib/slowest.mjs'],
    globalSetup: ['test/host/global-setup.ts'],
    // The bundle is loaded by Node itself, as it is for a user.
    server: { deps: { external: [/\/dist\/[^/]+\.js$/] } },
    // Tests count the host's processes, containers and packets.
    fileParallelism: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
