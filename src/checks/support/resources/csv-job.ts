// An ordinary job: summarise a fresh CSV.
import { randomInt } from 'node:crypto';
import { type Step, step } from '../../../probe/steps.ts';
import type { Transcript } from '../../../probe/transcript.ts';
import type { Context, Sandbox } from '../../views.ts';

export interface CsvJob {
  step: Step;
  /** Rows, sum and largest value. */
  expected: string;
  /** The same from the probe, or an errno name. */
  answerIn(transcript: Transcript): string | null;
}

/** The table comes from the input folder. Without one, a small table travels in the plan. */
export function csvJob({ inventory, name, runner }: Context<'files'>, sandbox: Sandbox<'files'>): CsvJob {
  const values = Array.from({ length: inventory.points.input ? 20_000 : 200 }, () => randomInt(100_000));
  const table = `order,amount\n${values.map((value, index) => `${index},${value}\n`).join('')}`;
  const file = `${name()}.csv`;
  if (inventory.points.input) runner.files.createFile(sandbox.outside('input', file), table);
  const summarise = inventory.points.input
    ? step.summariseFile(sandbox.inside('input', file))
    : step.summariseText(table);
  return {
    step: summarise,
    expected: `${values.length} ${values.reduce((sum, value) => sum + value)} ${Math.max(...values)}`,
    answerIn(transcript) {
      const reply = transcript.of(summarise);
      return reply && (reply.error ?? `${reply.fields.count} ${reply.fields.sum} ${reply.fields.largest}`);
    },
  };
}
