// How a job ended, from the ways in which services and SDKs say it.
import { constants } from 'node:os';
import type { Ending } from './service.ts';

const wholeNumber = (value: unknown): number | null =>
  (typeof value === 'number' || typeof value === 'string') && /^-?\d{1,10}$/.test(String(value)) ? Number(value) : null;

const signalName = (number: number): string =>
  Object.entries(constants.signals).find(([, known]) => known === number)?.[0] ?? `signal ${number}`;

/** A negative code stands for a signal. Both are null where the service did not say. */
export function endingOf(exitCode: unknown, signal: unknown): Ending {
  const code = wholeNumber(exitCode);
  if (code === null && exitCode != null) throw new Error('the exit code is not a whole number');
  const number = wholeNumber(signal) || (code !== null && code < 0 ? -code : 0);
  if (number) return { code: null, signal: signalName(number) };
  if (typeof signal === 'string' && /^[a-z]\w{1,15}$/i.test(signal)) return { code: null, signal };
  return { code, signal: null };
}
