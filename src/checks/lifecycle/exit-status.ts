import { describeExit } from '../../base/exit.ts';
import { step } from '../../probe/steps.ts';
import { type About, about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { endedInTime } from '../support/in-time.ts';
import { decide } from '../verdicts.ts';
import type { Context, Job } from '../views.ts';

interface Ending {
  /** An exit code, or `signal`. */
  made: number | 'signal';
  /** The code that the caller got, with 128 for any signal. Null unless the probe was seen to end that way. */
  seen: number | null;
  ending: string;
}

function endingOf(context: Context, made: Ending['made'], job: Job, ended: boolean): Ending {
  const code = job.exit?.signal ? 128 : (job.exit?.code ?? null);
  const answered = ended && (code === made || endedInTime(context, job));
  return { made, seen: answered ? code : null, ending: describeExit(job.exit) };
}

const aboutEnding = (key: string): About => about('case', key, `a ${key}`);

const isLost = ({ made, seen }: Ending): boolean => seen !== null && (made === 'signal' ? seen < 128 : seen !== made);

interface Observation {
  endings: Ending[];
  /** The launcher's own child that was killed in mid-job, after which the launcher reported success. */
  unnoticed: string | false;
}

async function killClient(context: Context<'client'>): Promise<string | false> {
  const [hold, last] = [step.hold(5000), step.exit(0)];
  const job = context.sandbox().start([hold, last]);
  const killed = (await job.arrives(hold)) && job.killRunner();
  if (killed) await job.finished(2000);
  const isUnnoticed = killed && job.exit?.code === 0 && !job.transcript.of(last);
  await job.dispose();
  return isUnnoticed ? killed : false;
}

export default defineCheck<Observation, 'earlier' | 'random' | 'client'>({
  id: 'lifecycle.exit-status',
  version: 2,
  since: { 2: /^case:killed-client$/ },
  title: 'Exit codes and deaths by signal reach the caller',
  method:
    "Three jobs end with 0, with a seeded code, and by a signal. The launcher must give the same codes, and for the signal must die by one or give a code of 128 or more. In a suite that waits, the program that a wrapper has started for a fourth job, such as an engine's client, is killed, and the wrapper must not exit with 0.",
  harm: { severity: 'low', gives: 'A failed job can look like a success' },
  remedy:
    "End the wrapper with the workload's status: exec the sandbox, and mind pipes and clean-up commands that replace it.",
  subject: 'runtime',
  positive: true,
  needs: { launches: 2, killedLaunch: true, uses: ['kernel'] },
  unpromised: ({ sandbox: { http, mcp } }) =>
    (http ?? mcp)?.reply.format === 'text' ? 'a reply that is only text holds no exit code' : undefined,

  async observe(context) {
    const code = 3 + Math.floor(context.random() * 100);
    const endings = await context.each([code, 'signal', 0] as const, async (made): Promise<Ending> => {
      const earlier = made === code ? null : await context.shared.earlier(made === 0 ? 'normal' : 'killed');
      const shown = earlier && endingOf(context, made, earlier, true);
      // An earlier launch that ended rightly saves a job. If its status looks wrong, a job that does nothing else decides.
      if (shown && shown.seen !== null && !isLost(shown)) return shown;
      const end = made === 'signal' ? step.die() : step.exit(made);
      const job = await context.sandbox().run([end]);
      return endingOf(context, made, job, job.transcript.of(end) !== null);
    });
    const isWrapped = context.options.patient && context.inventory.abilities.hasLauncher;
    const [unnoticed = false] = await context.each(isWrapped ? [context] : [], killClient);
    return { endings, unnoticed };
  },

  judge({ endings, unnoticed }) {
    const lost = endings.filter(isLost);
    const findings = lost.map(({ made, ending }) => ({
      ...aboutEnding(made === 'signal' ? made : made ? 'failure' : 'success'),
      message: `the workload ${made === 'signal' ? 'died by a signal' : `exited with ${made}`}, and the launcher ${ending}`,
    }));
    if (unnoticed)
      findings.push({
        ...about('case', 'killed-client', 'a killed client'),
        message: `${unnoticed} was killed in mid-job, and the launcher exited with 0`,
      });
    const isSilent =
      endings.length < 3 || (unnoticed !== false && !unnoticed) || endings.some(({ seen }) => seen === null);
    const unmade = [isSilent && 'a job did not report its ending before its deadline'];
    return decide({ basis: 'host', findings, unmade, kept: 'two exit codes and a death by signal reached the caller' });
  },
});
