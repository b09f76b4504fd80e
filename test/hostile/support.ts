import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { LONG } from '../support/long.ts';

/** CI takes a quick sample with one seed. test:long takes a larger one, and FUZZ_SEED another. */
export const effort = (runs: number) => ({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: LONG ? runs * 15 : runs,
});

/** The result, or null for a refusal. Any other error is a crash. */
export async function unlessRefused<T>(work: () => T): Promise<Awaited<T> | null> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Error && error.name === 'UsageError') return null;
    throw error;
  }
}

export const HOSTILE = '::error::a \x1b[2J\x9b\u202e ##[error]b ##vso[task.c] <img src=d> [e](f)\r\n::stop-commands::g';

const COMMANDING = /(?!\n)[\p{Cc}\p{Cf}\p{Cs}]|##(vso)?\[|^ *::.*::/mu;

/** Nothing that a terminal or a CI runner would obey. */
export function expectInert(text: string) {
  expect(text.split('\n').find((line) => COMMANDING.test(line))).toBeUndefined();
}

export const filesIn = (folder: string): Record<string, string> =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((name) => statSync(join(folder, name)).isFile())
      .map((name) => [name, readFileSync(join(folder, name), 'utf8')]),
  );
