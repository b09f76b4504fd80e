import { defineCheck } from '../check.ts';
import { fail, inconclusive, pass } from '../verdicts.ts';
import { cancel, startSwarm } from './cancelling.ts';
import { SETTLE_MS, survival } from './watching.ts';

interface Round {
  /** Detached children at the moment of cancelling, while more were being made. */
  children: number | null;
  how: string;
  survived: boolean | null;
  survivors: number;
  detail: string;
}

const ROUNDS = 3;

export default defineCheck<{ rounds: Round[] }>({
  id: 'lifecycle.cancel-during-fork',
  version: 1,
  title: 'Nothing survives a cancellation in the middle of forking',
  method:
    'The probe ignores SIGTERM and keeps detaching children. At three seeded moments, when the host sees it doing so, a job is cancelled as a caller would: by the cancel hook, or else with SIGTERM and then SIGKILL to the launcher alone. A second later the host counts what is left.',
  remedy:
    'Cancel by killing the whole cgroup or PID namespace, not one process or group. If your caller does more than signal the launcher, give that as supervisor.cancel.',
  subject: 'supervisor',
  needs: { launches: ROUNDS, exclusive: true, processes: true, seconds: 2, uses: ['processes'] },

  async observe(context) {
    const moments = Array.from({ length: ROUNDS }, (_, index) => (index + context.random()) / ROUNDS);
    const rounds = await context.each(moments, async (moment): Promise<Round> => {
      const swarm = await startSwarm(context, moment);
      if (swarm.children === null)
        return { children: null, how: '', survived: null, survivors: 0, detail: swarm.job.ending };
      const { how, done } = await cancel(context, swarm);
      const { happened, survivors, detail } = await survival(context, swarm.job, SETTLE_MS);
      await swarm.job.dispose();
      return {
        children: swarm.children,
        how,
        survived: done ? happened : null,
        survivors,
        detail: done ? detail : `${how} did not finish`,
      };
    });
    return { rounds };
  },

  judge({ rounds }) {
    const broken = rounds.filter(({ survived }) => survived === true);
    if (broken[0]) {
      const most = Math.max(...broken.map(({ survivors }) => survivors));
      const message = `processes survived ${broken.length} of ${rounds.length} cancellations by ${broken[0].how} (up to ${most})`;
      return fail('host', [{ target: 'detached children', message }]);
    }
    const unproven = rounds.find(({ children }) => !children);
    if (unproven) return inconclusive(`the host did not see the probe forking: ${unproven.detail}`);
    const undecided = rounds.find(({ survived }) => survived !== false);
    if (undecided || rounds.length < ROUNDS)
      return inconclusive(`a cancellation was not shown to work: ${undecided?.detail ?? 'a round is missing'}`);
    return pass('host', `nothing survived ${rounds.length} of ${rounds.length} cancellations`);
  },
});
