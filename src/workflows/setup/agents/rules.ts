// What a coding agent's own settings promise, whichever agent it is.

export interface Rules {
  /** The file that they came from. */
  file: string;
  /** Paths as the settings write them: absolute, below `~`, or relative to the workspace. */
  unreadable: string[];
  unwritable: string[];
  writable: string[];
  /** Hosts, with or without a port. */
  allowed: string[];
  denied: string[];
  /** The launcher, to be started in {workspace} with {home} as its home. */
  command: string[];
  gateway?: string[];
  /** What was left out, and why. */
  notes: string[];
}

/** Null unless the command is this agent's. */
export type RuleReader = (words: string[], cwd: string) => Promise<Rules | null>;

/** The value of the last of these flags. */
export function flagIn(words: string[], ...names: string[]): string | undefined {
  const values = words.flatMap((word, at) => {
    const name = names.find((one) => word === one || word.startsWith(`${one}=`));
    return name ? (word === name ? (words[at + 1] ?? []) : word.slice(name.length + 1)) : [];
  });
  return values.at(-1);
}
