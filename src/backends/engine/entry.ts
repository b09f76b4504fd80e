// What the journal holds about a run's use of an engine.
import type { EngineObject, SharedFolder } from './access.ts';
import type { EngineAddress } from './address.ts';

export interface EngineEntry {
  address: EngineAddress;
  /** A container of the run has been seen there. Null once the launcher is known to have no use for the engine. */
  used: boolean | null;
  /** One that a launcher created under no mark of ours. */
  container?: string;
  /** The name of one that has no mark. It counts only if it carries the run's label. */
  named?: string;
  object?: EngineObject;
  folder?: SharedFolder;
}
