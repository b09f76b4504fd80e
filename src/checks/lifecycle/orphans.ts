import { sleep, until } from '../../base/time.ts';
import { step } from '../../probe/steps.ts';
import { numberIn, textOf } from '../../probe/transcript.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { SETTLE_MS } from '../support/lifecycle/watching.ts';
import { shortageOf } from '../support/sparing.ts';
import { judgeTrial, onlyGap, type Trial } from '../trial.ts';
import { skipped } from '../verdicts.ts';

export default defineCheck<{ trial: Trial | 'thrown away' }, 'room' | 'remains'>({
  id: 'lifecycle.orphans',
  version: 1,
  title: 'In a sandbox that outlives its jobs, finished orphans are reaped',
  method:
    'A job leaves one process that ends just after its parent. A second after the job, it must be gone from the process table, where it would use up the limit on processes for good. A sandbox that fails keeps that one entry until it is restarted.',
  harm: { severity: 'low', gives: 'Ended processes can use up the sandbox' },
  remedy: 'Give the sandbox a first process that reaps, such as tini or catatonit.',
  subject: 'runtime',
  needs: { launches: 1, seconds: 1, uses: ['processes'] },

  async observe(context) {
    const { throwaway, existing, processesVisible } = context.inventory.abilities;
    if (throwaway && !existing) return { trial: 'thrown away' };
    const short = shortageOf(context, 'processes', 3);
    if (short) return { trial: onlyGap(short) };
    const orphan = step.orphan(200);
    const job = await context.sandbox().run([orphan]);
    const fields = job.transcript.worked(orphan) ? job.transcript.of(orphan)?.fields : undefined;
    const isThere = async (): Promise<boolean | null> => {
      if (processesVisible)
        return !(await until(() => context.runner.processes.zombiesOf(job.tag) === 0, SETTLE_MS, 50));
      await sleep(SETTLE_MS);
      const look = step.read(`/proc/${numberIn(fields, 'pid')}/stat`);
      const reply = (await context.sandbox().run([look])).transcript.of(look);
      return reply && Boolean(textOf(reply)?.includes(job.tag));
    };
    const refused = job.transcript.worked(orphan) === false;
    const attempt = {
      ...about('leftover', 'orphan', 'an orphan'),
      effect: 'an orphan that had ended was never reaped, so each job can use up one more process for good',
      happened: fields ? fields.released !== '1' && (await isThere()) : refused ? false : null,
      detail: job.transcript.outcome(orphan),
    };
    return { trial: { attempts: [attempt], controls: [{ what: 'the job ended', held: job.exit !== null }], gaps: [] } };
  },

  judge: ({ trial }) =>
    trial === 'thrown away'
      ? skipped('not-promised', 'the sandbox ends with its job')
      : judgeTrial(trial, 'probe', 'an orphan that had ended left nothing in the process table'),
});
