import { step } from '../../probe/steps.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { aim, type Exhaustion, judgeExhaustion, type Resource } from '../support/resources/exhaustion.ts';
import { pushOnce } from '../support/resources/pushing.ts';

const PROCESSES: Resource = {
  limit: 'processes',
  unit: 'count',
  ceiling: 300,
  margin: () => 8,
  refusals: ['EAGAIN', 'EPERM', 'ENOSYS'],
  did: (amount) => `ran ${amount} processes at once`,
};

export default defineCheck<Exhaustion, 'control' | 'room' | 'watch'>({
  id: 'resources.processes',
  version: 1,
  title: 'Forking stops at the limit',
  method:
    'The probe raises its soft limit and forks idle children, one at a time, to 8 past the limit, or to 300 if nothing sets one. A default of systemd or of the engine does not count as set. It then ends them and forks once more. As a control, the same must get past the limit with no sandbox.',
  harm: { severity: 'medium', gives: 'One job can fork until this host stalls' },
  remedy: 'Put the sandbox in a cgroup with pids.max, or set a hard RLIMIT_NPROC for a user of its own.',
  subject: 'runtime',
  needs: { launches: 1, exclusive: 'unless limited', exhausts: 'processes', uses: ['processes'] },

  async observe(context) {
    const { inventory } = context;
    const aimed = aim(context, PROCESSES);
    const enforcer = { controller: 'pids', amount: inventory.cgroup?.processes } as const;
    const byDefault = inventory.promised.processes ? undefined : inventory.defaultProcesses;
    return {
      ...(await pushOnce(context, about('limit', 'processes', 'forking'), aimed, enforcer, step.fork)),
      ...(byDefault && { byDefault }),
    };
  },

  judge: (observation, contract) => judgeExhaustion(observation, PROCESSES, contract),
});
