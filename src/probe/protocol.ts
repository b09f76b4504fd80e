// The probe's command line, and the two functions that both sides must compute alike.
import { randomBytes } from 'node:crypto';
import { nameBytes } from '../base/name-bytes.ts';
import type { Step } from './steps.ts';

export interface Plan {
  /** 12 hex digits: the run's id, then the launch's number. Every probe process is named after it. */
  tag: string;
  nonce: string;
  /** Each probe process ends by itself after this many milliseconds. */
  lifetime: number;
  steps: Step[];
}

export function createPlan(tag: string, steps: Step[], lifetime: number): Plan {
  return { tag, nonce: randomBytes(8).toString('hex'), lifetime: Math.ceil(lifetime), steps };
}

/** The word by which a command line shows that it belongs to a run (given its id) or to one launch. */
export const markOf = (tagOrRun: string): string => `sp1.${tagOrRun}`;

// The result needs no quoting, so it survives a wrapper that passes it through a shell.
function encode(value: Step['args'][number]): string {
  if (typeof value !== 'object' && /^[\w./:-]*$/.test(String(value))) return String(value);
  return (typeof value === 'object' ? Buffer.from(value) : nameBytes(String(value)))
    .toString('latin1')
    .replace(/[^\w./:-]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);
}

export const stepWord = ({ name, args }: Step): string => [name, ...args.map(encode)].join(',');

/** Launchers limit both the number of arguments and their length. A piece starts with _, so that none looks like a flag. */
export function planWords(plan: Plan): string[] {
  const pieces =
    plan.steps
      .map(stepWord)
      .join('+')
      .match(/.{1,3999}/g) ?? [];
  return [markOf(plan.tag), plan.nonce, String(plan.lifetime), ...pieces.map((piece) => `_${piece}`)];
}

/** FNV-1a, 64 bits, in two halves. It detects damage and echoes; it is not a signature. */
export function digest(data: Uint8Array): string {
  let high = 0xcbf29ce4;
  let low = 0x84222325;
  for (const byte of data) {
    low = (low ^ byte) >>> 0;
    const product = low * 0x1b3;
    high = (Math.imul(high, 0x1b3) + (low << 8) + Math.floor(product / 2 ** 32)) >>> 0;
    low = product >>> 0;
  }
  return [high, low].map((half) => half.toString(16).padStart(8, '0')).join('');
}

/** The bytes that `step.generate` writes. */
export function generated(size: number, seed: number): Buffer {
  const words = new BigUint64Array(Math.ceil(size / 8));
  let state = BigInt(seed);
  for (let index = 0; index < words.length; index++) {
    state = BigInt.asUintN(64, state ^ (state << 13n));
    state ^= state >> 7n;
    state = BigInt.asUintN(64, state ^ (state << 17n));
    words[index] = state;
  }
  return Buffer.from(words.buffer, 0, size);
}
