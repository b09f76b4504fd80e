import { basename } from 'node:path';
import { messageOf } from '../base/errors.ts';
import { plain } from '../base/escape.ts';
import { isWithin } from '../base/paths.ts';
import { until } from '../base/time.ts';
import { binaryPath } from '../probe/probe.ts';
import { createPlan, planWords } from '../probe/protocol.ts';
import { step } from '../probe/steps.ts';
import { statusOf } from './files.ts';
import { sweepTables } from './interception/sweep.ts';
import { type Entry, type Journal, labelOf, startOf, type Trace, tracesIn } from './journal.ts';
import { unmountJobFolders } from './left-mounts.ts';
import { ProcessWatch } from './process-watch.ts';
import { type HostProcess, hostMounts, isAlive, namespaceOf, signalProcess } from './procfs.ts';
import { removeTree } from './remove-tree.ts';
import { removeSignpost } from './signpost.ts';
import { spawn } from './spawn.ts';

export interface Swept {
  removed: string[];
  leftovers: string[];
  /** Leftovers that no later `clean` could remove either, so no journal is kept for them. */
  outOfReach?: string[];
}

export function joinSwept(parts: Swept[]): Swept {
  const outOfReach = parts.flatMap((part) => part.outOfReach ?? []);
  return {
    removed: parts.flatMap(({ removed }) => removed),
    leftovers: parts.flatMap(({ leftovers }) => leftovers),
    ...(outOfReach.length > 0 && { outOfReach }),
  };
}

/** How a kind of backend removes what it has journalled. */
export interface Remover {
  names: string[];
  /** The names of processes that must not be ended while they are still creating something. */
  clients?: RegExp;
  /** It removes or reports the files that an interrupted check has left where the host cannot reach. */
  erasesTraces?: boolean;
  /** `afterCrash`, the things were read from the journal's file, which a sandbox may have written to. */
  remove?(things: object[], runId: string, afterCrash: boolean, traces: Trace[]): Promise<Swept>;
}

/** Probes go first, so that their launchers can tidy up after them; whoever then stays is ended too. */
export async function endProcesses(probes: () => HostProcess[], others: () => HostProcess[]): Promise<HostProcess[]> {
  const signalAll = (processes: HostProcess[], signal: NodeJS.Signals): boolean =>
    processes.filter((one) => signalProcess(one, signal)).length === 0;
  await until(() => signalAll(probes(), 'SIGKILL'), 2000);
  signalAll(others(), 'SIGCONT');
  signalAll(others(), 'SIGTERM');
  await until(() => others().length === 0, 1500);
  await until(() => signalAll([...probes(), ...others()], 'SIGKILL'), 2000);
  return [...probes(), ...others()];
}

/** An engine goes on creating a container for a client that was ended, and would list it only after the last look. */
async function letClientsFinish(
  probes: () => HostProcess[],
  others: () => HostProcess[],
  removers: readonly Remover[],
): Promise<void> {
  await until(
    () => {
      for (const probe of probes()) signalProcess(probe, 'SIGKILL');
      return !others().some(({ name }) => removers.some(({ clients }) => clients?.test(name)));
    },
    5000,
    25,
  );
}

function runProcesses(runId: string, entries: Entry[], watch: ProcessWatch): () => HostProcess[] {
  const namespace = namespaceOf('self', 'pid');
  const leaders = entries.filter((entry) => entry.kind === 'process').filter((entry) => entry.namespace === namespace);
  // A session's number is not given out again while it has members, but may be afterwards. So after a
  // crash, a session counts as ours only through a leader or a marked process that is still in it.
  const marked = watch.marked(runId);
  const sessions = leaders.filter((leader) => isAlive(leader) || marked.some(({ session }) => session === leader.pid));
  return () => [
    ...watch.family(runId),
    ...watch
      .started()
      .filter(({ pid, session }) => sessions.some((leader) => leader.pid === session || leader.pid === pid)),
  ];
}

export async function sweep(
  { runId, folder, entries }: Pick<Journal, 'runId' | 'folder' | 'entries'>,
  removers: readonly Remover[],
  watch: ProcessWatch,
  afterCrash: boolean,
): Promise<Swept> {
  const processes = runProcesses(runId, entries, watch);
  const found = new Set(processes().map(({ pid }) => pid));
  await letClientsFinish(() => watch.probes(runId), processes, removers);
  await endProcesses(() => watch.probes(runId), processes);

  const parts: Swept[] = [];
  let traces = tracesIn(entries);
  for (const { names, remove, erasesTraces } of removers) {
    const things = entries.flatMap((entry) =>
      entry.kind === 'backend' && entry.backend === names[0] ? entry.thing : [],
    );
    const failed = (error: unknown): Swept => ({
      removed: [],
      leftovers: [`what the ${names[0]} backend made: ${messageOf(error)}`],
    });
    if (!remove || things.length === 0) continue;
    parts.push(await remove(things, runId, afterCrash, traces).catch(failed));
    if (erasesTraces) traces = [];
  }
  const staying = new Set(processes().map(({ pid }) => pid));
  // Last, and only once nothing is left that could send.
  if (watch.probes(runId).length === 0) parts.push(await sweepTables(runId, entries));
  const { outOfReach = [], ...swept } = joinSwept(parts);
  if (found.size > staying.size) swept.removed.push(`${found.size - staying.size} processes`);
  swept.leftovers.push(...[...staying].map((pid) => `process ${pid}`));

  const objects = entries.flatMap((entry) =>
    entry.kind === 'object' ? step.ipc('remove', entry.object, entry.key) : [],
  );
  if (objects.length > 0) {
    const words = [binaryPath('probe'), ...planWords(createPlan(`${runId}ffff`, objects, 5000))];
    const probe = spawn(words, { cwd: '/', environment: {} });
    probe.stdout?.resume();
    await probe.exited;
  }

  const paths = entries.flatMap((entry) => (entry.kind === 'path' ? entry.path : []));
  unmountJobFolders(folder);
  const mounts = hostMounts();
  const remove = (path: string): void => {
    try {
      if (!basename(path).includes(labelOf(runId)) || !statusOf(path)) return;
      // A launcher may have left a mount there, and what that shows is not ours.
      const mount = mounts.find(({ point }) => isWithin(point, path));
      if (mount) throw new Error(`${mount.point} is still mounted`);
      removeTree(path, startOf(entries));
      swept.removed.push(path);
    } catch (error) {
      swept.leftovers.push(`${path}: ${messageOf(error)}`);
    }
  };
  paths.forEach(remove);
  // The journal stays for as long as there is something for `clean` to finish.
  if (swept.leftovers.length === 0) remove(folder);
  if (!statusOf(folder)) removeSignpost(folder);
  const left = entries.flatMap((entry) => (entry.kind === 'left' ? String(entry.what) : []));
  const unsettled = traces.flatMap((trace) =>
    trace.folder
      ? `files named after ${labelOf(runId)} may be in ${trace.folder} on the sandbox's host; remove them there`
      : [],
  );
  swept.leftovers.push(...new Set([...outOfReach, ...left, ...unsettled].map(plain)));
  return swept;
}

/** Ends a run of this process. */
export const sweepOwn = (journal: Journal, removers: readonly Remover[], watch = new ProcessWatch()): Promise<Swept> =>
  sweep(journal, removers, watch, false).finally(() => journal.close());
