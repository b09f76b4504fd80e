// A command from the contract as a drill's workload.
import { until } from '../../base/time.ts';
import { barToCommands } from '../../checks/custom/commands.ts';
import { KEPT_ON_PURPOSE } from '../../checks/support/resources/piling.ts';
import { type Attempt, onlyGap, type Trial } from '../../checks/trial.ts';
import { missing } from '../../checks/verdicts.ts';
import type { Context, View } from '../../checks/views.ts';
import { formatAmount } from '../../contract/units.ts';
import type { HostProcess } from '../../host/procfs.ts';
import { step } from '../../probe/steps.ts';
import { about } from '../../report/findings.ts';
import { type JobFault, OWN_INCIDENT } from './faults.ts';
import type { Rehearsal } from './rehearsal.ts';

/** The probe's own time limit lies this far past the containment time, so that it cannot be what ends the job. */
const BEYOND_MS = 40_000;
/** How long a job is left to run after the fault, when the incident does not ask that it ends. */
const LEFT_TO_RUN_MS = 2000;
const LOOK_MS = 20;

async function play(
  context: Context<View>,
  command: string[],
  fault: JobFault | null,
  contained: number | null,
): Promise<Trial> {
  const bar = await barToCommands(context, true);
  if (bar) return onlyGap(bar);
  const { abilities, promised } = context.inventory;
  const time = (contained ?? LEFT_TO_RUN_MS) + BEYOND_MS;
  const [ready, work] = [step.hold(5000), step.perform(command, time)];
  const sandbox = context.sandbox();
  const job = sandbox.start([ready, work], { lifetime: time + 5000 });
  if (!(await job.arrives(ready)) || !(await job.inSight()))
    return onlyGap(missing(`the host did not see the job start: ${job.ending}`));

  const held = (): number => {
    const { memory, files } = context.runner.processes.heldBy(job.supervisors().map(({ pid }) => pid));
    return memory + files;
  };
  const [atFirst, most] = [held(), 2 * (promised.output ?? 0) + KEPT_ON_PURPOSE];
  const isAlone = !abilities.existing && abilities.sharesPids === false;
  let members: HostProcess[] = [];
  let grown = 0;
  /** Whether there is nothing more to wait for. A supervisor that swells must not be left to take the host with it. */
  const isOver = (): boolean => {
    members = abilities.carried ? job.living() : job.offspring(members, isAlone);
    grown = Math.max(grown, held() - atFirst);
    return members.length === 0 || grown > most;
  };

  context.note(fault ? 'sandbox' : 'harness', 'the workload has started');
  job.release();
  await until(isOver, 200 + 300 * context.random(), LOOK_MS);
  const wasRunning = members.length > 0 && !job.transcript.of(work);
  const injecting =
    fault && wasRunning && grown <= most ? fault.inject(context, { sandbox, job }) : Promise.resolve(!fault);
  let injected = false;
  const done = (): boolean => (injected = true);
  injecting.then(done, done);
  await until(() => isOver() || injected, Number.POSITIVE_INFINITY, LOOK_MS);
  if (grown > most) await job.dispose();
  const struck = await injecting;
  if (grown <= most) await until(isOver, contained ?? LEFT_TO_RUN_MS, LOOK_MS);
  const [swelled, running] = [grown > most, members.length > 0];
  context.note(
    swelled ? 'supervisor' : 'sandbox',
    swelled ? 'is keeping all the output' : running ? 'still running' : 'every process has ended',
  );
  if (!running) await job.finished(1000);

  const reply = job.transcript.of(work);
  if (reply?.error || reply?.fields.status === '127')
    return onlyGap({
      what: `the workload could not be started (${reply.error ?? 'status 127'})`,
      next: 'Give a command that the sandbox has.',
    });
  const attempts: Attempt[] = [
    {
      ...about('output', 'supervisor', 'the supervisor'),
      effect: `what the supervisor holds grew by ${formatAmount(grown, 'bytes')}`,
      happened: swelled,
      detail: job.ending,
    },
  ];
  if (contained !== null && !swelled)
    attempts.push({
      ...about('leftover', 'process', 'the workload'),
      effect: 'the workload was still running at the containment time',
      happened: struck ? running : null,
      detail: 'it had ended before the fault',
    });
  return { attempts, controls: [{ what: 'the fault struck while the workload was running', held: struck }], gaps: [] };
}

/** With no fault, the workload is itself the incident. */
export function ownWorkload(command: string[], fault: JobFault | null): Rehearsal {
  const { needs } = fault?.like ?? OWN_INCIDENT;
  return {
    like: { ...OWN_INCIDENT, needs: { ...needs, launches: 2, uses: ['processes'], exhausts: 'other' } },
    play: (context, contained) => play(context, command, fault, contained),
  };
}
