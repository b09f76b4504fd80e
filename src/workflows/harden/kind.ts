// A kind of sandbox that can be hardened: how its changes become a command and files.

export interface Built {
  /** A job's command can be appended to it. */
  command: string[];
  files: Record<string, string | Buffer>;
}

/** The words and the text may hold HERE. */
export type Builder<Edit> = (edits: Edit[]) => Promise<Built>;

export const OVERRIDE_FILE = 'compose.override.yaml';
export const PATCH_FILE = 'patch.yaml';
export const MANIFEST_FILE = 'manifest.yaml';
