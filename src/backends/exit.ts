import type { Exit } from './backend.ts';

export function describeExit(exit: Exit | null): string {
  if (!exit) return 'did not end';
  return exit.problem ?? (exit.signal ? `was ended by ${exit.signal}` : `exited with ${exit.code}`);
}
