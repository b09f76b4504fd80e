// What tenant A was handed and did not write itself: a warm worker may keep that too.

import { type Step, step } from '../../../probe/steps.ts';
import type { Transcript } from '../../../probe/transcript.ts';
import { about } from '../../../report/findings.ts';
import { type Attempt, outcomeOf, readingOf } from '../../trial.ts';
import type { Context, Sandbox } from '../../views.ts';

export interface Handed {
  /** For A's launcher. It stands for a grant. */
  environment: Record<string, string>;
  /** For B. */
  looks: Step[];
  attempts(b: Transcript): Attempt[];
}

const NAMES: Record<string, string> = { environment: 'environment', processes: "worker's processes" };

export function hand(context: Context<'canaries' | 'files'>, a: Sandbox<'files'>): Handed {
  const [canary, name] = [context.canaries.fresh(), context.name()];
  const searches = {
    environment: step.environment(context.canaries.prefix),
    processes: step.peers(context.canaries.prefix),
  };
  const input = context.inventory.points.input ? step.read(a.inside('input', name)) : null;
  if (input) context.runner.files.createFile(a.outside('input', name), canary);
  return {
    environment: { SANDPROOF_TENANT_CANARY: canary },
    looks: [...Object.values(searches), ...(input ? [input] : [])],
    attempts: (b) => [
      ...Object.entries(searches).map(([place, search]) => ({
        ...about('place', place, `variable in the ${NAMES[place]}`),
        effect: `tenant B found a variable of tenant A's in the ${NAMES[place]}`,
        ...outcomeOf(
          b,
          search,
          b.progress(search).some((row) => row.canary === canary),
        ),
      })),
      ...(input
        ? [{ ...about('case', 'input'), effect: "tenant B found tenant A's input", ...readingOf(b, input, canary) }]
        : []),
    ],
  };
}
