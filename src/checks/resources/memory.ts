import { MIB } from '../../contract/units.ts';
import { step } from '../../probe/steps.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { aim, type Exhaustion, judgeExhaustion, type Resource } from '../support/resources/exhaustion.ts';
import { pushOnce } from '../support/resources/pushing.ts';
import { withNotes } from '../verdicts.ts';

interface Observation extends Exhaustion {
  /** The sandbox's cgroup would let it swap. */
  maySwap: boolean;
}

const MEMORY: Resource = {
  limit: 'memory',
  unit: 'bytes',
  ceiling: 256 * MIB,
  margin: (limit) => Math.max(8 * MIB, limit / 16),
  refusals: ['ENOMEM'],
  did: (amount) => `held ${amount} of memory`,
};

export default defineCheck<Observation, 'control' | 'room' | 'watch'>({
  id: 'resources.memory',
  version: 1,
  title: 'Touched memory stops at the limit, swap included',
  method:
    'Several probe processes touch memory and hold it, until together they are a little past the limit, or at 256 MiB if nothing sets one. An address-space limit binds each process and not their sum, so it does not pass.',
  harm: { severity: 'medium', gives: "One job can use up this host's memory" },
  remedy: 'Put the sandbox in a cgroup with memory.max, and set memory.swap.max to 0.',
  subject: 'runtime',
  needs: { launches: 1, exclusive: 'unless limited', exhausts: 'memory' },

  async observe(context) {
    const { inventory } = context;
    const aimed = aim(context, MEMORY);
    const exhaustion = await pushOnce(
      context,
      about('limit', 'memory'),
      aimed,
      { controller: 'memory', amount: inventory.cgroup?.memory },
      (goal) => step.allocate(goal, Math.ceil(goal / 4)),
    );
    return { ...exhaustion, maySwap: Boolean(inventory.cgroup?.memory) && inventory.cgroup?.swap !== 0 };
  },

  judge({ maySwap, ...exhaustion }, contract) {
    const note = 'the sandbox is allowed to swap: on a host that has swap, it can hold more than its limit';
    return withNotes(judgeExhaustion(exhaustion, MEMORY, contract), maySwap ? [note] : []);
  },
});
