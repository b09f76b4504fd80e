// Programs that `npm test` provides where it can.
import { findProgram } from '../../scripts/lib/project.mjs';

/** For `test.skipIf`. In CI nothing is skipped, so a missing program fails its test. */
export const maySkipWithout = (program: string) => !process.env.CI && findProgram(program) === undefined;
