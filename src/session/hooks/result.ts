// How a hook ended, and what it printed.
import type { Exit } from '../../base/exit.ts';

export interface HookResult {
  /** Null when it ran out of time and the harness ended it. */
  exit: Exit | null;
  succeeded: boolean;
  stdout: string;
  stderr: string;
  /** How it ended, with the last line of its complaint. */
  ending: string;
}
