import { test } from 'vitest';

/** Set by `npm run test:long` and `npm run table`. */
export const LONG = Boolean(process.env.WHOLE_TABLE);

/** Too slow for CI. */
export const longTest = test.runIf(LONG);
