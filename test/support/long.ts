import { test } from 'vitest';

/** Set by `npm run test:long` and `npm run table`. */
export const LONG = Boolean(process.env.WHOLE_TABLE);

/** For many repeats, or a slower variant, of what CI tries once. */
export const longTest = test.runIf(LONG);
