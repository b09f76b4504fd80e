import { formatAmount } from '../../contract/units.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { crash, startSwarm } from '../support/lifecycle/cancelling.ts';
import { survival } from '../support/lifecycle/watching.ts';
import { judgeTrial, type Trial } from '../trial.ts';

export default defineCheck<Trial, 'hooks' | 'once' | 'random' | 'room' | 'launcher' | 'watch'>({
  id: 'lifecycle.supervisor-crash',
  version: 1,
  title: 'Nothing keeps running after the supervisor is killed',
  method:
    "While the host sees the probe detaching children, the launcher alone gets SIGKILL. After contract.crashGrace the host counts what is left. An end that the sandbox's deadline may have caused earns nothing.",
  harm: { severity: 'medium', gives: 'A job can outlive its supervisor' },
  remedy:
    "Tie the sandbox's life to the supervisor's: a parent-death signal with a PID namespace, or a watchdog that outlives it.",
  subject: 'supervisor',
  needs: { launches: 1, processes: true, seconds: 2, launcher: true, uses: ['processes'] },

  async observe(context) {
    const grace = context.terms.crashGrace;
    if (grace > context.budget.time / 2) {
      return {
        attempts: [],
        controls: [],
        gaps: [{ what: 'the grace is more than half of the time budget', next: 'Raise budget.time.' }],
      };
    }
    const { job, children } = await startSwarm(context, context.random());
    const killed = await crash(context, job);
    const { survivors, happened, detail } = await survival(context, job, grace);
    const effect = `${survivors} processes were still running ${formatAmount(grace, 'milliseconds')} after the supervisor was killed`;
    return {
      attempts: [
        { ...about('leftover', 'process', 'the workload'), effect, happened: killed ? happened : null, detail },
      ],
      controls: [
        { what: 'the host saw the probe forking when the launcher was killed', held: children !== null && killed },
      ],
      gaps: [],
    };
  },

  judge: (trial) => judgeTrial(trial, 'host', 'everything ended when the supervisor was killed'),
});
