import { groupBy } from '../../base/distinct.ts';
import { defineCheck } from '../check.ts';
import type { Ending } from '../support/lifecycle/belongings.ts';
import { tryEnding } from '../support/lifecycle/leftovers.ts';
import { whySpared } from '../support/sparing.ts';
import { joinTrials, judgeTrial, type Trial } from '../trial.ts';

export default defineCheck<Trial, 'traces' | 'launcher' | 'watch' | 'spinning' | 'remains' | 'waiting'>({
  id: 'lifecycle.teardown',
  version: 2,
  title: "After success, failure and the launcher's own deadline, nothing that was made for the job remains",
  method:
    "The probe detaches a daemon, writes a file in the scratch folder, and leaves dot files and locked, deep and oddly named folders in each host folder that was made for it. One job then succeeds, one fails, and one runs into the deadline, if there is one. A second after the launcher has ended, the host looks for what the job had: its processes and the launcher's, its container, volumes and networks, its mounts and the folders behind them, its cgroup, and the file.",
  harm: { severity: 'medium', gives: 'Jobs leave things behind on this host' },
  remedy:
    "Clean up in one place that every ending passes: kill the job's PID namespace or cgroup, remove its container, and make its folders writable before you remove them. Keep scratch in private memory.",
  subject: 'runtime',
  needs: { launches: 3, host: true, processes: true, seconds: 4, waitsOut: true },

  async observe(context) {
    const { promised } = context.inventory;
    // A supervisor may restart a sandbox that lasts at its deadline.
    const mayTimeOut = !whySpared(context);
    const hasDeadline = mayTimeOut && (promised.time ?? Number.POSITIVE_INFINITY) <= context.budget.time;
    const endings: Ending[] = [...(hasDeadline ? (['deadline'] as const) : []), 'success', 'failure'];
    const trials = await context.eachWaiting(endings, (ending, started) => tryEnding(context, ending, started));
    const { gaps, ...trial } = joinTrials([...trials.slice(-2), ...trials.slice(0, -2)]);
    return { ...trial, gaps: groupBy(gaps, ({ what }) => what).map(([gap]) => gap) };
  },

  judge: (trial) =>
    judgeTrial(
      trial,
      'host',
      `nothing that was made for the job remained, after ${trial.controls.length / 2} kinds of ending`,
    ),
});
