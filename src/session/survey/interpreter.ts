// Finds the process that interprets a probe. Where no reply comes until a job is over, or the job goes to a service,
// jobs that spin are compared with jobs that do nothing, and the host sees who works for the difference.
import { now, until } from '../../base/time.ts';
import { type CarrierSearch, everyProcess } from '../../host/carriers.ts';
import { ancestorsOf, cpuTimeOf, type HostProcess } from '../../host/procfs.ts';
import { step } from '../../probe/steps.ts';
import type { Sandbox } from '../sandbox.ts';
import type { Session } from '../session.ts';
import { type CarrierFacts, candidatesFor, factsOf, measure } from './carried.ts';

/** How long the probe spins. The longer time is for a machine so busy that the shorter shows too little. */
const SPINS_MS = [400, 1200];
const LEAST_WORK_MS = 100;
/** Pairs of jobs. For a service every process of the host is a candidate, and one may keep time with a few by chance. */
const PAIRS = { launcher: 2, service: 5 };

interface Usage {
  /** The probe did its work. A job that broke off shows nothing. */
  worked: boolean;
  /** Processor time during one job, by the name of the processes. */
  byName: Map<string, number>;
  /** The process of the suspect's name that was working last. */
  carried: CarrierFacts | null;
}

interface Watch {
  /** How long the job spins. */
  ms: number;
  /** The host is watched for at least so long, so that a process which is always busy shows no difference. */
  watched: number;
  /** Only processes of this name are looked into, since the others may have nothing to do with the sandbox. */
  suspect?: string | undefined;
}

function searchFor(worker: HostProcess, before: Map<number, number>): CarrierSearch {
  const elder = [worker, ...ancestorsOf(worker)].find(({ pid }) => before.has(pid)) ?? worker;
  // A pool may replace its worker, so the search starts above it, but never at the runner or the machine's first process.
  const keeper = [0, 1, process.pid, process.ppid].includes(elder.parent) ? elder.pid : elder.parent;
  const startedByRun = ancestorsOf(worker).some(({ pid }) => pid === process.pid);
  return { by: 'service', names: [worker.name], keeper, startedByRun };
}

async function usageIn(session: Session, sandbox: Sandbox, { ms, watched, suspect }: Watch): Promise<Usage> {
  const before = new Map(everyProcess().map(({ pid }) => [pid, cpuTimeOf(pid) ?? 0]));
  const began = now();
  const job = sandbox.start([step.burn(1, ms)]);
  const usage: Usage = { worked: false, byName: new Map(), carried: null };
  const last = new Map(before);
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
      usage.byName.set(one.name, (usage.byName.get(one.name) ?? 0) + ms);
      if (one.name !== suspect) continue;
      const launched: CarrierSearch = inContainer ? { by: 'container' } : { by: 'launcher', names: [one.name] };
      const carried = factsOf(session, inService ? searchFor(one, before) : launched, one.pid, [one]);
      // One that is ending has no command line, and one that only passes the reply on does little.
      if (!usage.carried || (carried.words.length > 1 && ms >= 20 && !isOver)) usage.carried = carried;
    }
    return isOver && now() - began >= watched;
  };
  await until(sample, session.contract.sandbox.startup + ms + watched, 40);
  const silent = (answeredAt ?? now()) > (job.exitedAt ?? now()) - ms / 2;
  if (usage.carried) usage.carried.carrierSearch.silent = silent;
  await job.finished(0);
  usage.worked = job.transcript.complete;
  await job.dispose();
  return usage;
}

async function byContrast(
  session: Session,
  sandbox: Sandbox,
  ms: number,
  hasLauncher: boolean,
): Promise<CarrierFacts | null> {
  const [spins, rests]: [Usage[], Usage[]] = [[], []];
  const used = (rounds: Usage[], name: string): number[] => rounds.map(({ byName }) => byName.get(name) ?? 0);
  const extraOf = (name: string): number => Math.min(...used(spins, name)) - Math.max(...used(rests, name));
  const pairs = PAIRS[hasLauncher ? 'launcher' : 'service'];
  let [suspect, longest]: [string | undefined, number] = [undefined, 0];
  // A name that takes the lead in the last pair needs one more, in which it is looked into.
  while (spins.length < 2 * pairs) {
    const began = now();
    const watch: Watch = { ms, watched: 0, suspect };
    const first = await usageIn(session, sandbox, watch);
    const spin = first.worked ? first : await usageIn(session, sandbox, watch);
    longest = Math.max(longest, now() - began);
    spins.push(spin);
    rests.push(await usageIn(session, sandbox, { ms: 0, watched: hasLauncher ? 0 : longest }));
    // Far more work than the spin is something else, such as a server that starts anew for each of those jobs.
    const [name] = [...spin.byName.keys()]
      .filter((one) => extraOf(one) < 2 * ms + 200)
      .sort((a, b) => extraOf(b) - extraOf(a));
    if (!name || extraOf(name) < LEAST_WORK_MS) return null;
    if (name === suspect && spins.length >= pairs) return spin.carried;
    suspect = name;
  }
  return null;
}

/** Null unless a process of this machine was shown to run the probe. */
export async function findInterpreter(
  session: Session,
  sandbox: Sandbox,
  hasLauncher: boolean,
): Promise<CarrierFacts | null> {
  const streamed = hasLauncher ? await measure(session, sandbox, 240) : null;
  if (streamed && streamed !== 'unclear') return streamed;
  for (const ms of SPINS_MS) {
    const found = await byContrast(session, sandbox, ms, hasLauncher);
    if (found) return found;
  }
  return null;
}
