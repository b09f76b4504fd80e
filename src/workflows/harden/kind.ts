// A kind of sandbox that can be hardened: how its changes become a command and files.
import type { Description } from '../../backends/backend.ts';
import type { EngineCommand } from '../../backends/engine/command-line.ts';
import type { Swap } from '../../remedies/types.ts';

export interface Built {
  /** A job's command can be appended to it. */
  command: string[];
  files: Record<string, string | Buffer>;
}

export interface Builder<Edit> {
  /** The words and the text may hold HERE. */
  build(edits: Edit[], swaps: Swap[]): Promise<Built>;
  /** It is told what the engine said of the sandbox as given, before any change is built. */
  learn?(description: Description): Promise<void>;
  /** Its root may be a folder of the user's, and not an image that is made anew for each job. */
  mayBindRoot?: boolean;
  /** Whether the line or its files give the container an entrypoint. Undefined if they leave that to the image. */
  entrypoint?: boolean | undefined;
  /** Only if it calls a container engine. */
  line?: EngineCommand;
}

export const OVERRIDE_FILE = 'compose.override.yaml';
export const PATCH_FILE = 'patch.yaml';
export const MANIFEST_FILE = 'manifest.yaml';
export const DIALECT_FILES = { api: 'create.json', python: 'arguments.json', devcontainer: 'devcontainer.json' };
