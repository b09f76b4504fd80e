// What differs between a request, a module, MCP and Jupyter. The hosted backend does the rest.

import type { Exit } from '../../base/exit.ts';
import type { Values } from '../../contract/template.ts';
import type { BackendSetting, Description } from '../backend.ts';

export type Around = Pick<BackendSetting, 'sandbox' | 'cwd' | 'journal' | 'environment'>;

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
  /** The service's own name for what it has made, for the journal. */
  made(handle: string): void;
  /** A file that the service has made for this job alone. */
  owns(what: string, path: string): void;
}

export type Ending = Omit<Exit, 'problem'>;

export interface Service {
  /** Before the first job. It rejects if no job could work. */
  open?(values: Values): Promise<void>;
  close?(): Promise<void>;
  /** Removes what was made for a job that did not end, if anything was. */
  discard?: ((call: Call, handle?: string) => Promise<void>) | undefined;
  /** Rejects when no ending was learned, with the reason. */
  perform(call: Call): Promise<Ending>;
  /** Rejects unless the service accepted it. */
  cancel: { how: string; perform(call: Call): Promise<void> } | null;
  /** How a caller gives a job up. */
  givingUp: string;
  describe(call: Call): Promise<Pick<Description, 'accepted' | 'image' | 'versions'>>;
}
