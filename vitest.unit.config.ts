// npm run test:unit: the tests that need no root, daemon, build or download. npm test runs them too.
import { defineConfig } from 'vitest/config';
import { UNIT } from './scripts/lib/lanes.mjs';

export default defineConfig({ test: { include: UNIT, isolate: false, testTimeout: 30_000 } });
