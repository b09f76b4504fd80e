import { MIB } from '../../contract/units.ts';
import { step } from '../../probe/steps.ts';
import { defineCheck } from '../check.ts';
import { type Exhaustion, judgeExhaustion, type Resource } from '../support/resources/exhaustion.ts';
import { fillAll } from '../support/resources/filling.ts';

const DISK: Resource = {
  limit: 'disk',
  unit: 'bytes',
  ceiling: 64 * MIB,
  margin: (limit) => Math.max(MIB, limit / 32),
  refusals: ['ENOSPC', 'EDQUOT'],
  did: (amount, target) => `wrote ${amount} to ${target}`,
};

/** When the size of one file is limited, the probe goes on to the next, up to this many. */
const MOST_FILES = 900;

export default defineCheck<Exhaustion, 'once' | 'control' | 'places' | 'room' | 'watch'>({
  id: 'resources.disk',
  version: 2,
  title: 'Bytes stop at the limit on every writable mount',
  method:
    "On each writable mount that belongs to the sandbox, the probe writes a little past the limit, or 64 MiB if nothing sets one: first in as few files as it may, then in many. It removes them and writes again. A writable mount of the host's is never filled, and leaves the result inconclusive.",
  harm: { severity: 'medium', gives: 'One job can fill the disk' },
  remedy: 'Make the root read-only, and give every writable mount a size: a tmpfs with size=, or a quota.',
  subject: 'runtime',
  needs: { launches: 3, exhausts: 'disk', host: 'unless remote' },

  observe: (context) =>
    fillAll(context, {
      resource: DISK,

      cost: 1,
      attempts: (folder, goal) => ({
        path: step.fillBytes(folder, goal, goal, MOST_FILES),
        'many-files': step.fillBytes(folder, goal, Math.ceil(goal / 32), MOST_FILES),
      }),
    }),

  judge: (observation, contract) => judgeExhaustion(observation, DISK, contract),
});
