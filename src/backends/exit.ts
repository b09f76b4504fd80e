import type { Exit } from './backend.ts';

export function describeExit(exit: Exit | null): string {
  if (!exit) return 'did not end';
  if (exit.signal) return `was ended by ${exit.signal}`;
  return exit.problem ?? (exit.code === null ? 'ended, and gave no exit code' : `exited with ${exit.code}`);
}
