// How a caller follows a run, and ends it.
import type { CheckResult } from '../report/types.ts';

export type Progress =
  { kind: 'planned'; total: number } | { kind: 'started'; id: string } | { kind: 'finished'; result: CheckResult };

export interface Controls {
  /** Ends the run early. It still cleans up, and gives a partial report. */
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}
