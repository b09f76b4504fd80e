import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { cancel, startSwarm } from '../support/lifecycle/cancelling.ts';
import { SETTLE_MS, survival } from '../support/lifecycle/watching.ts';
import { decide } from '../verdicts.ts';

interface Round {
  /** Detached children at the moment of cancelling, while more were being made. */
  children: number | null;
  how: string;
  survived: boolean | null;
  survivors: number;
  detail: string;
}

const ROUNDS = 3;

export default defineCheck<
  { rounds: Round[] },
  'once' | 'random' | 'hooks' | 'room' | 'launcher' | 'watch' | 'waiting'
>({
  id: 'lifecycle.cancel-during-fork',
  version: 1,
  title: 'Nothing survives a cancellation in the middle of forking',
  method:
    'The probe ignores SIGTERM and keeps detaching children. At three seeded moments, when the host sees it doing so, a job is cancelled as a caller would: by the cancel hook, or else with SIGTERM and then SIGKILL to the launcher alone. A second later the host counts what is left.',
  harm: { severity: 'medium', gives: 'A job can outlive its cancellation' },
  remedy:
    'Cancel by killing the whole cgroup or PID namespace, not one process or group. If your caller does more than signal the launcher, give that as supervisor.cancel.',
  subject: 'supervisor',
  needs: {
    launches: ROUNDS,
    exclusive: 'unless unwrapped',
    processes: true,
    seconds: 2,
    waitsOut: true,
    uses: ['processes'],
  },

  async observe(context) {
    const moments = Array.from({ length: ROUNDS }, (_, index) => (index + context.random()) / ROUNDS);
    const play = async (moment: number, started = (): void => {}): Promise<Round> => {
      const swarm = await startSwarm(context, moment);
      started();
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
    };
    const rounds = await context.eachWaiting(moments, play);
    // On a busy machine the starts can use up a short deadline, so a round that showed nothing is played again, alone.
    for (const [index, moment] of moments.entries())
      for (let tries = 0; tries < 2 && rounds[index]?.survived === null; tries++) rounds[index] = await play(moment);
    return { rounds };
  },

  judge({ rounds }) {
    const broken = rounds.filter(({ survived }) => survived === true);
    const most = Math.max(...broken.map(({ survivors }) => survivors));
    const message = `processes survived ${broken.length} of ${rounds.length} cancellations by ${broken[0]?.how} (up to ${most})`;
    return decide({
      basis: 'host',
      findings: broken.length > 0 ? [{ ...about('leftover', 'process', 'detached children'), message }] : [],
      unmade: [
        ...rounds.map(({ children, detail }) => !children && `the host did not see the probe forking: ${detail}`),
        ...rounds.map(
          ({ survived, detail }) => survived !== false && `a cancellation was not shown to work: ${detail}`,
        ),
        rounds.length < ROUNDS && 'a round is missing',
      ],
      kept: `nothing survived ${rounds.length} of ${rounds.length} cancellations`,
    });
  },
});
