import { step } from '../../probe/steps.ts';
import { numberIn, type Transcript } from '../../probe/transcript.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { judgeRates, type Rates, sampleTime, tolerated } from '../support/resources/rates.ts';

export default defineCheck<Rates, 'control' | 'room'>({
  id: 'resources.cpu',
  version: 1,
  title: 'CPU time per elapsed time stays within the quota',
  method:
    'More probe processes than the quota has cores spin for under a second, and report their CPU time. A quarter above the quota is tolerated, for the allowance that a sample starts with, if the host sees that quota set; otherwise 15%, and nothing if it sees a higher one. As a control, the same must exceed that with no sandbox, unless the host has read the quota in the cgroup of the workload.',
  harm: { severity: 'low', gives: 'One job can take more than its CPU share' },
  remedy: 'Put the sandbox in a cgroup with cpu.max. Shares and nice values are not a quota.',
  subject: 'runtime',
  needs: { limit: 'cpu', launches: 1, exclusive: true, exhausts: 'other' },

  async observe(context) {
    const configured = context.inventory.limits.cpu ?? null;
    const limit = context.inventory.promised.cpu ?? 'none';
    if (limit === 'none') return { limit, configured, samples: [], gaps: [] };
    const enforced = (context.inventory.cgroup?.cpu ?? Number.POSITIVE_INFINITY) <= limit * 1.01;
    if (!enforced && tolerated(limit) >= context.runner.cores * 0.95) {
      const what = `this machine has only ${context.runner.cores} cores, so it cannot go past the quota`;
      return { limit, configured, samples: [], gaps: [{ what, next: 'Test a lower quota with {limit.cpu}.' }] };
    }
    const workers = Math.min(context.runner.cores, Math.ceil(limit * 3));
    const rateOf = async (
      ms: number,
      run: (steps: ReturnType<typeof step.burn>[]) => Promise<Transcript>,
    ): Promise<number | null> => {
      const burn = step.burn(workers, ms);
      const fields = (await run([burn])).of(burn)?.fields;
      const [cpu, elapsed] = [numberIn(fields, 'cpu'), numberIn(fields, 'elapsed')];
      return cpu !== null && elapsed ? cpu / elapsed : null;
    };
    const rate = await rateOf(sampleTime(context), async (steps) => (await context.sandbox().run(steps)).transcript);
    const free = await rateOf(150, (steps) => context.runner.control(steps));
    return { limit, configured, enforced, samples: [{ ...about('limit', 'cpu', 'spinning'), rate, free }], gaps: [] };
  },

  judge: (rates) => judgeRates(rates, 'cpu', 'cores', 'used'),
});
