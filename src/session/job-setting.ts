// What a job is given by the session that starts it.
import type { Backend } from '../backends/backend.ts';
import type { KnownSecrets } from '../base/secrets/known.ts';
import type { CarrierSearch } from '../host/carriers.ts';
import type { Journal } from '../host/journal.ts';
import type { ProcessWatch } from '../host/process-watch.ts';
import type { HookResult } from './hooks/result.ts';

export interface JobSetting {
  watch: ProcessWatch;
  journal: Journal;
  /** The host folder in which the probe looks for its release. */
  gateFolder: string;
  /** How long the sandbox may take to start the probe. */
  startup: number;
  /** Null for a probe on the host itself. */
  backend: Backend | null;
  /** Null unless the host sees the sandbox only by the processes that carry it. */
  carrierSearch: CarrierSearch | null;
  /** What the probe prints is known to reach the caller at once. */
  streams: boolean;
  secrets: KnownSecrets;
  /** Runs the user's cleanup hook for the job, if there is one. */
  cleanUp?: (() => Promise<HookResult>) | undefined;
}
