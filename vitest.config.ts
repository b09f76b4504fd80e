import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { UNHURRIED } from './scripts/lib/lanes.mjs';

export default defineConfig({
  // The tests run as root, and must leave none of root's files in the checkout.
  cacheDir: join(tmpdir(), 'vitest-cache'),
  resolve: { alias: [{ find: /^sandproof$/, replacement: fileURLToPath(new URL('dist/index.mjs', import.meta.url)) }] },
  test: {
    projects: [
      { extends: true, test: { name: 'timed', include: ['{test,examples}/**/*.test.ts'], exclude: UNHURRIED } },
      { extends: true, test: { name: 'unhurried', include: UNHURRIED, testTimeout: 300_000 } },
    ],
    globalSetup: ['test/host/global-setup.ts'],
    // The bundle is loaded by Node itself, as it is for a user.
    server: { deps: { external: [/\/dist\/[^/]+\.js$/] } },
    // Tests count the host's processes, containers and packets.
    fileParallelism: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
