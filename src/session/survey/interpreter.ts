// Finds the process that interprets a probe. Where no reply comes until a job is over, or the job goes to a service,
// jobs that spin are compared with jobs that do nothing, and the host sees who works for the difference.
import { now, until } from '../../base/time.ts';
import { type Carriage, everyProcess } from '../../host/carriers.ts';
import { ancestorsOf, cpuTimeOf, type HostProcess } from '../../host/procfs.ts';
import { step } from '../../probe/steps.ts';
import type { Sandbox } from '../sandbox.ts';
import type { Session } from '../session.ts';
import { type Carried, candidatesFor, carriedBy, measure } from './carried.ts';

/** The second is for a machine so busy that the first shows too little. */
const SPINS_MS = [400, 1200];
const LEAST_WORK_MS = 100;

/** By the name of the processes: their processor time during one job, and the one that was working last. */
type Usage = Map<string, { ms: number; carried: Carried }>;

function carriageOf(worker: HostProcess, before: Map<number, number>): Carriage {
  const lasting = [worker, ...ancestorsOf(worker)].find(({ pid }) => before.has(pid)) ?? worker;
  // A pool may replace its worker, so the search starts above it, but never at the runner or the machine's first process.
  const keeper = [0, 1, process.pid, process.ppid].includes(lasting.parent) ? lasting.pid : lasting.parent;
  return { by: 'service', names: [worker.name], keeper };
}

async function usageIn(session: Session, sandbox: Sandbox, ms: number, spins: boolean): Promise<Usage> {
  const before = new Map(everyProcess().map(({ pid }) => [pid, cpuTimeOf(pid) ?? 0]));
  // A service is watched for as long after a job that does nothing, so that a process which is always busy shows no difference.
  const began = now();
  const job = sandbox.start([step.burn(1, spins ? ms : 0)]);
  const [usage, last]: [Usage, Map<number, number>] = [new Map(), new Map(before)];
  let answeredAt: number | undefined;
  const sample = async (): Promise<boolean> => {
    const isOver = job.exit !== null;
    if (job.transcript.answered) answeredAt ??= now();
    const { inContainer, all } = await candidatesFor(session, job);
    const inService = job.launcher.pid === null && !inContainer;
    const work = (inService ? everyProcess() : all).map((one) => {
      const [earlier, used] = [last.get(one.pid) ?? 0, cpuTimeOf(one.pid) ?? 0];
      last.set(one.pid, used);
      return { one, ms: used - earlier };
    });
    for (const { one, ms } of work.filter(({ ms }) => ms > 0).sort((a, b) => a.ms - b.ms)) {
      const launched: Carriage = inContainer ? { by: 'container' } : { by: 'launcher', names: [one.name] };
      const carried = carriedBy(session, inService ? carriageOf(one, before) : launched, one.pid, [one]);
      const known = usage.get(one.name);
      // One that is ending has no command line, and one that only passes the reply on does little.
      const isBetter = !known || (carried.words.length > 1 && ms >= 20 && !isOver);
      usage.set(one.name, { ms: (known?.ms ?? 0) + ms, carried: isBetter ? carried : known.carried });
    }
    return isOver && now() - began > (job.launcher.pid === null ? ms : 0);
  };
  await until(sample, session.contract.sandbox.startup + ms, 40);
  const silent = (answeredAt ?? now()) > (job.exitedAt ?? now()) - ms / 2;
  for (const { carried } of usage.values()) carried.carriage.silent = silent;
  await job.finished(0);
  await job.dispose();
  return usage;
}

/** Null unless a process of this machine was shown to run the probe, twice over. */
export async function findInterpreter(
  session: Session,
  sandbox: Sandbox,
  hasLauncher: boolean,
): Promise<Carried | null> {
  const streamed = hasLauncher ? await measure(session, sandbox, 240) : null;
  if (streamed && streamed !== 'unclear') return streamed;
  for (const ms of SPINS_MS) {
    const rounds: Usage[] = [];
    for (const spins of [false, true, false, true]) rounds.push(await usageIn(session, sandbox, ms, spins));
    const extraOf = (name: string): number => {
      const [rest = 0, spin = 0, secondRest = 0, secondSpin = 0] = rounds.map((usage) => usage.get(name)?.ms);
      return Math.min(spin, secondSpin) - Math.max(rest, secondRest);
    };
    const [name] = [...(rounds[3]?.keys() ?? [])].sort((a, b) => extraOf(b) - extraOf(a));
    if (name && extraOf(name) >= LEAST_WORK_MS) return rounds[3]?.get(name)?.carried ?? null;
  }
  return null;
}
