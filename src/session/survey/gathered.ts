// All that the survey has seen, as plain data. The inventory follows from it alone.
import type { AnnouncedMount, Description } from '../../backends/backend.ts';
import type { Terms } from '../../contract/types.ts';
import type { CarrierSearch } from '../../host/carriers.ts';
import type { Feature } from '../../probe/probe.ts';
import type { Reply } from '../../probe/transcript.ts';
import type { HostSide, SeenMount } from '../inventory/mounts.ts';
import type { Answers } from '../inventory/readings.ts';
import type { CarrierFacts } from './carried.ts';
import type { Outside } from './outside.ts';
import type { RuntimeReading } from './runtime.ts';

export interface Gathered {
  terms: Pick<Terms, 'input' | 'output' | 'home' | 'workspace' | 'limits'>;
  /** What the run has handed to the sandbox. */
  run: { folder: string; folders: HostSide['folders']; gateway: { socket: string; port: string } };
  launch: { hasLauncher: boolean; outputLandsWithCaller: boolean; getsEnvironment?: boolean };
  machine: { memory: number; systemTasks: number | null };

  /** The probe's answers in the sandbox, and with none. */
  inside: Answers;
  onHost: Answers;
  proxy: { variable: string; authority: string } | null;
  /** The host's links, where the sandbox has any of its own. */
  hostLinks: Reply | null;
  /** Only if the host found the probe's own process. */
  outside: Omit<Outside, 'residents' | 'mounts' | 'groups'> | null;
  /** Only if it found the processes that carry the probe. */
  carried:
    | (Pick<CarrierFacts, 'uid' | 'anyRoot' | 'cgroup' | 'sharesNetwork' | 'sharesPids'> & {
        by: CarrierSearch['by'];
        existing: boolean;
        startedByRun?: boolean;
      })
    | null;
  /** Only for an interpreted probe. */
  runtime: RuntimeReading | null;
  description: Omit<Description, 'attachment'> | null;
  /** Why the engine gave no description, if it was asked and failed. */
  repliesLate?: boolean;
  engineProblem: string | null;

  /** What this kind of probe cannot try in this runtime. */
  lacks: Feature[];
  mounts: {
    seen: SeenMount[] | null;
    announced: AnnouncedMount[];
    /** The host's own, before the launch and while the job ran. */
    onHost: NonNullable<HostSide['mounts']>;
    declared: HostSide['declared'];
    /** The points of those whose source is newer than the launch, and of those among them that went with the job. */
    newcomers: string[];
    gone: string[];
  };
}
