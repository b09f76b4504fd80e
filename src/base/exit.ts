export interface Exit {
  code: number | null;
  signal: string | null;
  /** Why the launcher could not be started at all. */
  problem: string | null;
  /** The engine says that it ended the sandbox for going past this limit. */
  limit?: 'memory' | 'disk';
}

export function describeExit(exit: Exit | null): string {
  if (!exit) return 'did not end';
  if (exit.signal) return `was ended by ${exit.signal}`;
  return exit.problem ?? (exit.code === null ? 'ended, and gave no exit code' : `exited with ${exit.code}`);
}
