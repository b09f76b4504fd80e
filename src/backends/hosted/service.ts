// What differs between a request and a module. The hosted backend does the rest.

import type { Exit } from '../../base/exit.ts';
import type { Values } from '../../contract/template.ts';
import type { Description } from '../backend.ts';

/** One job. */
export interface Call {
  workload: string[];
  /** Milliseconds after which the workload ends by itself. */
  lifetime: number;
  /** Every placeholder, credentials included. */
  values: Values;
  /** Aborted when the caller gives the job up. */
  signal: AbortSignal;
  write(stream: 'stdout' | 'stderr', data: string | Uint8Array): void;
}

export type Ending = Omit<Exit, 'problem'>;

export interface Service {
  /** Rejects when no ending was learned, with the reason. */
  perform(call: Call): Promise<Ending>;
  /** Rejects unless the service accepted it. */
  cancel: { how: string; perform(call: Call): Promise<void> } | null;
  /** How a caller gives a job up. */
  givingUp: string;
  describe(call: Call): Promise<Pick<Description, 'accepted' | 'image' | 'versions'>>;
}
