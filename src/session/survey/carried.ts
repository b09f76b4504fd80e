// A probe that the host cannot see may still run here, inside another process, or may be far away behind a
// client. The difference is measured: the probe rests, spins and rests, and the host sees who works with it.

import { belowLauncher, type CarrierSearch, inContainers } from '../../host/carriers.ts';
import { type CgroupLimits, cgroupLimitsOf } from '../../host/cgroups.ts';
import { variablesOf } from '../../host/process-details.ts';
import { cpuTimeOf, folderOf, type HostProcess, namespaceOf, programOf, readText, uidOf } from '../../host/procfs.ts';
import { Residents } from '../../host/residents.ts';
import { step } from '../../probe/steps.ts';
import type { Job } from '../job.ts';
import type { Sandbox } from '../sandbox.ts';
import type { Session } from '../session.ts';

export interface CarrierFacts {
  carrierSearch: CarrierSearch;
  /** Of the process that does the workload's computing. */
  uid: number | null;
  /** Any of them is root, such as one that serves its files. */
  anyRoot: boolean;
  cgroup: CgroupLimits | null;
  residents: Residents;
  program: string | null;
  words: string[];
  /** More of a command line, which Node reads from a variable. Null if its variables cannot be read. */
  nodeOptions: string | null;
  cwd: string;
  sharesNetwork: boolean;
  sharesPids: boolean;
}

/** How long the probe spins. The longer time is for a machine so busy that the shorter shows too little. */
const SPINS_MS = [240, 1000];
/** Four of the kernel's ticks. */
const LEAST_WORK_MS = 40;

export async function candidatesFor(session: Session, job: Job): Promise<{ inContainer: boolean; all: HostProcess[] }> {
  const contained = inContainers(session.watch, await job.containers());
  const inContainer = contained.length > 0;
  return { inContainer, all: inContainer ? contained : belowLauncher(session.watch, job.launcher.pid) };
}

/** From CPU times before a rest, a spin of twice that length, another rest, and after. A client that is always busy has no extra. */
function workIn(marks: (number | null)[]): { spun: number; extra: number } {
  const times = marks.filter((mark) => mark !== null);
  if (times.length < 4) return { spun: 0, extra: 0 };
  const [before = 0, spun = 0, after = 0] = times.slice(1).map((time, index) => time - (times[index] ?? 0));
  return { spun, extra: spun - 5 * Math.max(before, after) };
}

function nodeOptionsOf(pid: number): string | null {
  const variables = variablesOf(pid);
  return variables && (variables.get('NODE_OPTIONS') ?? '');
}

/** `pid` does the workload's computing, and must still be running. */
export const factsOf = (
  session: Session,
  carrierSearch: CarrierSearch,
  pid: number,
  carriers: HostProcess[],
): CarrierFacts => ({
  carrierSearch,
  uid: uidOf(pid),
  anyRoot: carriers.some((one) => uidOf(one.pid) === 0),
  cgroup: cgroupLimitsOf(pid),
  // A service may replace its workers, so the end of one is not the sandbox's.
  residents: new Residents(pid, session.watch.earlier(), carrierSearch.by === 'service' ? 'limits only' : 'all'),
  program: programOf(carriers[0]?.pid ?? pid),
  words: readText(`/proc/${pid}/cmdline`)?.split('\0') ?? [],
  nodeOptions: nodeOptionsOf(pid),
  cwd: folderOf(pid) ?? session.cwd,
  sharesNetwork: namespaceOf(pid, 'net') === namespaceOf('self', 'net'),
  sharesPids: [null, namespaceOf('self', 'pid')].includes(namespaceOf(pid, 'pid')),
});

/** `unclear` if some worked, but not enough to tell. */
export async function measure(
  session: Session,
  sandbox: Sandbox,
  ms: number,
): Promise<CarrierFacts | 'unclear' | null> {
  const stages = [step.sleep(ms / 2), step.burn(1, ms), step.sleep(ms / 2), step.sleep(50)];
  const job = sandbox.start([step.sleep(50), ...stages]);
  try {
    if (!(await job.sees(() => job.transcript.answered))) return null;
    const { inContainer, all } = await candidatesFor(session, job);
    const marks: (number | null)[][] = [];
    for (const stage of stages) {
      await job.sees(() => job.transcript.reached(stage));
      marks.push(all.map(({ pid }) => cpuTimeOf(pid)));
    }
    const work = all.map((process, index) => ({ process, ...workIn(marks.map((mark) => mark[index] ?? null)) }));
    const [most] = work.sort((a, b) => b.extra - a.extra);
    // Replies that come late and together show no spin at all, but a guest that has booted has not been idle.
    const busy = work.some(({ spun }) => spun > 10) || marks.flat().some((used) => (used ?? 0) > ms);
    if (!most || most.extra < LEAST_WORK_MS) return busy ? 'unclear' : null;
    const { pid, name } = most.process;
    const carriers = inContainer ? all : all.filter((one) => one.name === name);
    return factsOf(session, inContainer ? { by: 'container' } : { by: 'launcher', names: [name] }, pid, carriers);
  } finally {
    await job.finished(ms);
    await job.dispose();
  }
}

/** Whether a launch whose probe is out of sight has any process here that might carry it. */
export const mayBeCarried = async (session: Session, job: Job): Promise<boolean> =>
  job.launcher.pid !== null || (await candidatesFor(session, job)).inContainer;

/** Null unless a process of this machine was shown to run the probe. */
export async function findCarriers(session: Session, sandbox: Sandbox): Promise<CarrierFacts | null> {
  for (const ms of SPINS_MS) {
    const found = await measure(session, sandbox, ms);
    if (found !== 'unclear') return found;
  }
  return null;
}
