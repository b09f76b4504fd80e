// What passes between a run and its stage.
import type { Setup } from '../../backends/agent/types.ts';
import type { Report } from '../../report/types.ts';
import type { Progress } from '../controls.ts';
import type { Prepared } from '../prepare.ts';
import type { Digests } from '../report/configuration.ts';

/** On the stage, where they hold the host's canaries. They are outside /tmp, which agents let their shells write. */
export const RUNNERS_FOLDERS = {
  temporary: '/var/sandproof/tmp',
  home: '/var/sandproof/home',
  working: '/var/sandproof/work',
};

export type ToStage =
  | { run: Omit<Prepared, 'checks' | 'selected'> & { selected: string[]; agent: Setup }; digests: Digests }
  | { interrupt: true };

export type FromStage = { progress: Progress } | { report: Report };
