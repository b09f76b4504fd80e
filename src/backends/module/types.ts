// What the default export of `sandbox.module` must be.

import type { Settings } from '../../base/json.ts';
import type { FolderName } from '../../contract/names.ts';

export interface SandboxJob {
  /** Unique, and starts with the run's label. Tag whatever you create with it. */
  id: string;
  tenant: string;
  /** What to run, as words. */
  words: string[];
  /** The same, as one line for a POSIX shell. */
  line: string;
  /** With `sandbox.language` in the contract: the source code to run, in place of the words. */
  code: string | null;
  /** With `sandbox.probe` in the contract: the program that must be executable at that path. */
  probe: { path: string; bytes: Uint8Array } | null;
  /** Milliseconds after which the workload ends by itself. */
  lifetime: number;
  /** Host folders, for those that the contract places. Only a sandbox on this machine can be given them. */
  folders: Partial<Record<FolderName, string>>;
  /** `sandbox.options`, with its placeholders filled in. */
  options: Settings;
  /** Aborted when the job is given up. End it, remove what you created, and then return or throw. */
  signal: AbortSignal;
  /** For output as it comes. What is passed here is not returned again. */
  stdout(data: string | Uint8Array): void;
  stderr(data: string | Uint8Array): void;
}

export interface SandboxResult {
  /** Null after a signal. */
  exitCode: number | null;
  signal?: string | number | null | undefined;
  stdout?: string | Uint8Array | undefined;
  stderr?: string | Uint8Array | undefined;
}

/** It joins the fingerprint, so it must be the same for every job. */
export interface SandboxDescription {
  settings?: Settings;
  image?: Settings;
  versions?: Settings;
}

export interface SandboxModule {
  /** Runs one job as production would. A workload that fails is a result; throw only if the service does. */
  run(job: SandboxJob): Promise<SandboxResult>;
  /** How production cancels a job. Without it, cancelling is aborting the job's signal. */
  cancel?(job: SandboxJob): Promise<unknown>;
  /** Removes whatever is tagged with the job's id, and succeeds if nothing is. Without it, `clean` calls `cancel`. */
  remove?(job: SandboxJob): Promise<unknown>;
  describe?(job: SandboxJob): SandboxDescription | Promise<SandboxDescription>;
}
