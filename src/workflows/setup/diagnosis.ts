// One thing that `doctor` looks at.
import { execa } from 'execa';

export interface Diagnosis {
  name: string;
  ok: boolean;
  found: string;
  /** Only when not ok: what cannot be tested, and how to get it. */
  costs?: string;
  fix?: string;
}

export const fine = (name: string, found: string): Diagnosis => ({ name, ok: true, found });

export const limited = (name: string, found: string, costs: string, fix: string): Diagnosis => ({
  name,
  ok: false,
  found,
  costs,
  fix,
});

export interface Answer {
  missing: boolean;
  output: string;
  /** Null if it succeeded. */
  complaint: string | null;
}

export async function ask(program: string, ...words: string[]): Promise<Answer> {
  const { failed, code, stdout, stderr } = await execa(program, words, {
    reject: false,
    timeout: 15_000,
    stdin: 'ignore',
  });
  const complaint = stderr?.trim().split('\n')[0]?.slice(0, 300) || code || `${program} gave no answer`;
  return { missing: code === 'ENOENT', output: stdout?.trim() ?? '', complaint: failed ? complaint : null };
}

/** A program that every machine has, and that does nothing. */
export const NOTHING = [process.execPath, '--version'];
