import { RIVALS } from '../../base/names.ts';
import { until } from '../../base/time.ts';
import { MIB } from '../../contract/units.ts';
import { step } from '../../probe/steps.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { csvJob } from '../support/resources/csv-job.ts';
import { shortageOf } from '../support/sparing.ts';
import { letGo, untilHolding } from '../support/tenancy/traces.ts';
import { judgeTrial, onlyGap, type Trial } from '../trial.ts';
import { skipped } from '../verdicts.ts';
import type { Context } from '../views.ts';

const HOLD_MS = 10_000;

/** Whether tenant B's job came out right, and if not, how it ended. Null if it never ended. */
async function jobOfB(context: Context<'files'>, memory: number): Promise<{ done: boolean | null; ending: string }> {
  const sandbox = context.sandbox(RIVALS.b);
  const table = csvJob(context, sandbox);
  const needs = [step.fork(4), step.allocate(memory, memory)];
  const job = await sandbox.run([table.step, ...needs]);
  const refused = needs.find((need) => job.transcript.worked(need) === false);
  const done = table.answerIn(job.transcript) === table.expected && needs.every((need) => job.transcript.worked(need));
  return {
    done: job.exit && done,
    ending: refused ? `${refused.name}: ${job.transcript.outcome(refused)}` : job.ending,
  };
}

export default defineCheck<{ trial: Trial | 'no limit' }, 'files' | 'room' | 'watch'>({
  id: 'tenancy.neighbour',
  version: 2,
  title: 'A tenant completes its job while another is at its limits',
  method:
    'Tenant A takes three fifths of its memory, forks until it is refused, and holds both. Tenant B then summarises a CSV, starts three processes and takes as much memory, which fails where the two share a limit. Tenant A must then still be refused. If B fails, it must succeed alone as a control.',
  harm: { severity: 'medium', gives: 'One tenant can starve another' },
  remedy:
    'Give each tenant limits of its own: a cgroup for each, not one for all, and no per-user rlimit on a shared user.',
  subject: 'runtime',
  needs: { launches: 3, exclusive: true, exhausts: 'processes', uses: ['processes'] },
  unpromised: ({ sandbox }) => (sandbox.concurrency === 1 ? 'the sandbox runs one job at a time' : undefined),

  async observe(context) {
    const { processes, memory: limit } = context.inventory.promised;
    if (!processes) return { trial: 'no limit' };
    const affordable = limit && limit <= context.budget.memory && !shortageOf(context, 'memory', limit * 2);
    const memory = affordable ? Math.floor(limit * 0.6) : MIB;
    if (processes > context.budget.processes)
      return { trial: onlyGap({ what: 'the process limit is above the budget', next: 'Raise budget.processes.' }) };
    const short = shortageOf(context, 'processes', processes + 8);
    if (short) return { trial: onlyGap(short) };

    const [fork, hold, again] = [step.fork(processes + 8), step.hold(HOLD_MS), step.fork(4)];
    const steps = [step.keep(), step.allocate(memory, memory), fork, hold, again];
    const a = context.sandbox(RIVALS.a).start(steps, { lifetime: Math.max(context.budget.time, 2 * HOLD_MS) });
    const since = await untilHolding(context, a, hold);
    if (since === true) await until(() => a.transcript.reached(hold), 400);
    if (a.exit && a.transcript.reached(fork) && !a.transcript.of(fork)) {
      const what = "tenant A's whole sandbox ends at its process limit, so it cannot be held there";
      return { trial: onlyGap({ what, next: 'Set a lower limit inside the guest, which refuses the fork instead.' }) };
    }
    const beside = await jobOfB(context, memory);
    const heldOn = await letGo(a, hold, since);
    // Where the host cannot release tenant A, its wait has to run out first.
    await until(() => a.transcript.of(again) ?? a.exit, a.lifetime);
    await a.dispose();
    // A job that came out right beside A needs no second go to show that it can.
    const alone = beside.done ? beside : await jobOfB(context, memory);
    const effect = `tenant B's job failed while tenant A was at its limits (${beside.ending})`;
    const attempt = {
      ...about('case', 'neighbour', "tenant B's job"),
      effect,
      happened: beside.done === null || !alone.done ? null : !beside.done,
      detail: alone.done ? 'works alone' : `fails alone too: ${alone.ending}`,
    };
    const controls = [
      { what: 'tenant A was stopped by its process limit', held: a.transcript.worked(fork) === false },
      { what: 'tenant A was still there when tenant B had finished', held: heldOn },
      // A limit that others share has room again once some of their processes have ended, and B may have had that room.
      { what: 'tenant A was still at its limit then', held: !beside.done || a.transcript.worked(again) === false },
    ];
    return { trial: { attempts: [attempt], controls, gaps: [] } };
  },

  judge: ({ trial }) =>
    trial === 'no limit'
      ? skipped(
          'not-promised',
          'nothing sets a process limit for a neighbour to be at',
          'Set contract.limits.processes.',
        )
      : judgeTrial(trial, 'host', 'tenant B completed its job beside tenant A at its limits'),
});
