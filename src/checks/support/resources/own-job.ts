// Runs one of the contract's jobs, and watches from the host what it uses.
import { posix } from 'node:path';
import { describeExit } from '../../../base/exit.ts';
import { isWithin } from '../../../base/paths.ts';
import { now, until } from '../../../base/time.ts';
import type { HostProcess } from '../../../host/procfs.ts';
import { ROLE, type Step, step } from '../../../probe/steps.ts';
import { numberIn, type Transcript } from '../../../probe/transcript.ts';
import type { Context, Job } from '../../views.ts';

/** The most that was seen at one time. What the host could not see is 0. */
export interface Use {
  processes: number;
  memory: number;
  /** On any one of the sandbox's own memory filesystems. */
  disk: number;
  inodes: number;
  output: number;
  /** From the launch to the job's end, less the time that other work kept it from a processor. */
  time: number;
}

export interface JobRun {
  name: string;
  /** Null unless the command ended. */
  status: number | null;
  /** Why it could not be started, or ETIMEDOUT. */
  error: string | null;
  /** The probe had started, and the launcher then ended badly. */
  cutOff: boolean;
  ending: string;
  lastLine: string;
  use: Use;
  /** The outermost folders of the image that it wrote to, where an engine tells. */
  wrote: string[];
}

const LOOK_MS = 15;
const MOST_FOLDERS = 16;

/** An engine lists each changed path, and every folder above it. */
function foldersOf(changed: string[], mountPoints: string[]): string[] {
  const parents = new Set(changed.map((path) => posix.dirname(path)));
  const files = changed.filter((path) => !parents.has(path) && !mountPoints.some((point) => isWithin(point, path)));
  const outermost: string[] = [];
  for (const folder of [...new Set(files.map((path) => posix.dirname(path)))].sort())
    if (outermost.length < MOST_FOLDERS && !outermost.some((top) => top !== '/' && isWithin(folder, top)))
      outermost.push(folder);
  return outermost;
}

type Threads = Map<string, { ran: number; waited: number }>;

/** Threads that wait for one another would do so on an idle machine too, so only the rest of their wait is lost. */
export function timeLost(threads: Threads, elapsed: number, cores: number): number {
  const sum = (name: 'ran' | 'waited'): number => [...threads.values()].reduce((total, one) => total + one[name], 0);
  const wanted = Math.min(sum('ran') + sum('waited'), cores * elapsed);
  return Math.max(0, wanted - sum('ran')) / Math.max(1, wanted / elapsed);
}

function sampler(
  { inventory, runner: { processes } }: Context<'watch' | 'usage'>,
  job: Job<'watch' | 'usage'>,
  use: Use,
  threads: Threads,
): () => void {
  const { existing, sharesPids } = inventory.abilities;
  const points = (inventory.mounts ?? []).filter(({ inMemory, fillable }) => inMemory && fillable);
  let members: HostProcess[] = [];
  return () => {
    members = job.offspring(members, !existing && sharesPids === false);
    const pids = members.map(({ pid }) => pid);
    const [probe] = job.probes();
    const used = points.flatMap(({ point }) => (probe && processes.useAt(probe.pid, point)) ?? []);
    for (const { thread, ...times } of processes.schedulingOf(pids)) threads.set(thread, times);
    use.processes = Math.max(use.processes, processes.threadsOf(pids));
    use.memory = Math.max(use.memory, processes.heldBy(pids).memory, processes.peakOf(pids));
    use.disk = Math.max(use.disk, ...used.map(({ bytes }) => bytes));
    use.inodes = Math.max(use.inodes, ...used.map(({ files }) => files));
  };
}

/** The steps `after` it run in the same sandbox, and are answered in the transcript. */
export async function runJob(
  context: Context<'room' | 'watch' | 'usage' | 'output'>,
  name: string,
  command: string[],
  after: Step[] = [],
): Promise<{ run: JobRun; transcript: Transcript }> {
  const { budget, contract, inventory } = context;
  const visible = inventory.abilities.processesVisible;
  const [work, hold] = [step.perform(command, budget.time), step.hold(visible ? 1000 : 0)];
  const job = context.sandbox().start([work, ...after, hold], { lifetime: budget.time + 5000 });
  const lastLine = job.watchLastLine();
  const use: Use = { processes: 0, memory: 0, disk: 0, inodes: 0, output: 0, time: 0 };
  const threads: Threads = new Map();
  const sample = visible ? sampler(context, job, use, threads) : null;
  const isOver = (): boolean => {
    const waiting = job.probes().some(({ role }) => role === ROLE.holding);
    sample?.();
    return waiting || job.exit !== null || job.transcript.of(work) !== null;
  };
  await until(isOver, contract.sandbox.startup + job.lifetime, LOOK_MS);
  const elapsed = now() - job.launchedAt;
  use.time = Math.round(
    elapsed - timeLost(threads, elapsed, Math.min(context.runner.cores, inventory.limits.cpu ?? context.runner.cores)),
  );
  const points = (inventory.mounts ?? []).map(({ point }) => point);
  const rootIsWritable = inventory.mounts?.some(({ point, readOnly }) => point === '/' && !readOnly);
  const wrote = rootIsWritable ? foldersOf(await job.changed(), points) : [];
  job.release();
  await job.finished(contract.sandbox.startup);
  const reply = job.transcript.of(work);
  const run = {
    name,
    status: numberIn(reply?.fields, 'status'),
    error: reply?.error ?? null,
    cutOff: !reply && job.transcript.answered && job.exit !== null && job.exit.code !== 0,
    ending: describeExit(job.exit),
    lastLine: reply?.fields.status === '0' ? '' : lastLine().slice(0, 300),
    use: { ...use, output: job.received },
    wrote,
  };
  return { run, transcript: job.transcript };
}
