import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  // The tests run as root, and must leave none of root's files in the checkout.
  cacheDir: join(tmpdir(), 'vitest-cache'),
  resolve: { alias: [{ find: /^sandproof$/, replacement: fileURLToPath(new URL('dist/index.js', import.meta.url)) }] },
  test: {
    include: ['test/**/*.test.ts', 'src/**/*.test.ts', 'examples/**/*.test.ts'],
    globalSetup: ['test/host/global-setup.ts'],
    // The bundle is loaded by Node itself, as it is for a user.
    server: { deps: { external: [/\/dist\/[^/]+\.js$/] } },
    // Tests count the host's processes, containers and packets.
    fileParallelism: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
