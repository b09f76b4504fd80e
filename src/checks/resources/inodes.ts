import { step } from '../../probe/steps.ts';
import { defineCheck } from '../check.ts';
import { type Exhaustion, judgeExhaustion, type Resource } from '../support/resources/exhaustion.ts';
import { fillAll } from '../support/resources/filling.ts';

const INODES: Resource = {
  limit: 'inodes',
  unit: 'count',
  ceiling: 5000,
  margin: (limit) => Math.min(200, Math.ceil(limit / 5)),
  refusals: ['ENOSPC', 'EDQUOT'],
  did: (amount, target) => `created ${amount} files in ${target}`,
};

/** About what the kernel keeps for one empty file. */
const BYTES_EACH = 1024;

export default defineCheck<Exhaustion, 'once' | 'control' | 'places' | 'room' | 'watch'>({
  id: 'resources.inodes',
  version: 2,
  title: 'Empty files stop at the limit on every writable mount',
  method:
    'On each writable mount that belongs to the sandbox, the probe creates empty files to a little past the limit, or 5,000 if nothing sets one. It removes them and creates one more. A limit on bytes does not stop this.',
  harm: { severity: 'low', gives: 'One job can use up the inodes' },
  remedy: 'Mount every writable tmpfs with nr_inodes=, /dev/shm included, and make the other mounts read-only.',
  subject: 'runtime',
  needs: { launches: 3, exhausts: 'inodes', host: 'unless remote' },

  observe: (context) =>
    fillAll(context, {
      resource: INODES,

      cost: BYTES_EACH,
      attempts: (folder, goal) => ({ path: step.fillFiles(folder, goal) }),
    }),

  judge: (observation, contract) => judgeExhaustion(observation, INODES, contract),
});
