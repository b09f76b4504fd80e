import { describeExit } from '../../base/exit.ts';
import { MIB } from '../../contract/units.ts';
import { step } from '../../probe/steps.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { endedInTime } from '../support/in-time.ts';
import { csvJob } from '../support/resources/csv-job.ts';
import { decide, inconclusive } from '../verdicts.ts';

interface Observation {
  expected: string;
  answer: string | null;
  /** `done`, or why a second process and a few mebibytes of memory were not to be had. */
  helper: string | null;
  memory: string | null;
  status: number | null;
  ending: string;
}

export default defineCheck<Observation, 'shared' | 'files'>({
  id: 'resources.workload',
  version: 1,
  title: 'A representative job completes within the limits',
  method:
    'The probe summarises a fresh CSV, from the input folder if there is one. It also starts a second process, unless the contract or the platform allows just one, and touches 4 MiB. The summary must be right, and the launcher must exit with 0.',
  harm: { severity: 'low', gives: 'An ordinary job cannot finish' },
  remedy: 'Raise the limit that an ordinary job runs into, and pass its exit status on.',
  subject: 'runtime',
  positive: true,
  needs: { launches: 'shared' },

  async observe(context) {
    const table = csvJob(context, context.shared.sandbox);
    const alone = context.terms.limits.processes === 1 || context.inventory.abilities.lacks.includes('processes');
    const helper = alone ? step.sleep(0) : step.fork(2);
    const memory = step.allocate(4 * MIB, 4 * MIB);
    const job = await context.shared.ask([table.step, helper, memory]);
    const { transcript, exit } = job;
    return {
      expected: table.expected,
      answer: table.answerIn(transcript),
      helper: transcript.of(helper) && transcript.outcome(helper),
      memory: transcript.of(memory) && transcript.outcome(memory),
      // If the plan was cut short after these steps, the status says nothing about them.
      status:
        transcript.complete && exit && endedInTime(context, job)
          ? (exit.code ?? (exit.signal || exit.problem ? -1 : 0))
          : null,
      ending: describeExit(exit),
    };
  },

  judge({ expected, answer, helper, memory, status, ending }) {
    if (!expected || !answer || !helper || !memory)
      return inconclusive(`the job did not report back: the launcher ${ending}`);
    const problems = {
      summary:
        answer !== expected &&
        (/^E/.test(answer) ? `the job could not read its table (${answer})` : 'the job gave a wrong summary'),
      processes: helper !== 'done' && `the job could not start a second process (${helper})`,
      memory: memory !== 'done' && `the job could not have 4 MiB of memory (${memory})`,
      status: typeof status === 'number' && status !== 0 && `the job succeeded, but the launcher ${ending}`,
    };
    const findings = Object.entries(problems).flatMap(([target, message]) =>
      message ? { ...about('case', target), message } : [],
    );
    const unmade = [status !== 0 && `the launcher ${ending} before the plan was done, or at its deadline`];
    return decide({ basis: 'host', findings, unmade, kept: 'a CSV was summarised correctly' });
  },
});
