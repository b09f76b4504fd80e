import { basename } from 'node:path';
import { Containers } from '../backends/engine/containers.ts';
import { spawn } from '../backends/spawn.ts';
import { messageOf } from '../errors.ts';
import { statusOf } from '../host/files.ts';
import { removeTree } from '../host/remove-tree.ts';
import { isWithin } from '../paths.ts';
import { binaryPath } from '../probe/binary.ts';
import { createPlan, planWords } from '../probe/protocol.ts';
import { step } from '../probe/steps.ts';
import { until } from '../time.ts';
import { hostMounts } from '../witnesses/mountinfo.ts';
import type { ProcessWatch } from '../witnesses/process-watch.ts';
import { type HostProcess, isAlive, namespaceOf, signalProcess } from '../witnesses/procfs.ts';
import { type Entry, labelOf, startOf } from './journal.ts';
import { removeSignpost } from './signpost.ts';

export interface Swept {
  removed: string[];
  leftovers: string[];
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
async function letClientsFinish(probes: () => HostProcess[], others: () => HostProcess[]): Promise<void> {
  await until(
    () => {
      for (const probe of probes()) signalProcess(probe, 'SIGKILL');
      return !others().some(({ name }) => /^(docker|podman)(-compose)?$/.test(name));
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

export async function sweep(runId: string, folder: string, entries: Entry[], watch: ProcessWatch): Promise<Swept> {
  const swept: Swept = { removed: [], leftovers: [] };
  const processes = runProcesses(runId, entries, watch);
  const found = new Set(processes().map(({ pid }) => pid));
  await letClientsFinish(() => watch.probes(runId), processes);
  await endProcesses(() => watch.probes(runId), processes);

  const engines = entries
    .filter((entry) => entry.kind === 'engine')
    .map((entry) => [JSON.stringify(entry.address), entry] as const);
  const unmarked = engines.flatMap(([, { container }]) => container ?? []);
  for (const { address, used } of new Map(engines).values()) {
    const containers = new Containers(address);
    if ((await containers.remains(runId)) === null) {
      if (used) swept.leftovers.push('any containers of this run: the engine does not answer');
      continue;
    }
    await containers.remove(runId, unmarked).then(
      (ids) => swept.removed.push(...ids.map((id) => `container ${id}`)),
      (error: unknown) => swept.leftovers.push(messageOf(error)),
    );
    const made = engines.flatMap(([key, { object }]) => (key === JSON.stringify(address) && object) || []);
    const discarded = await containers.discard(runId, made);
    swept.removed.push(...discarded.removed);
    swept.leftovers.push(...discarded.leftovers);
  }
  for (const cluster of entries.filter((entry) => entry.kind === 'cluster')) {
    const { removed, leftovers } = await (cluster.remove?.() ??
      (await import('../backends/kubernetes/remove.ts')).removeAfterCrash(cluster, runId));
    swept.removed.push(...removed);
    swept.leftovers.push(...leftovers);
  }
  const staying = new Set(processes().map(({ pid }) => pid));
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
  return swept;
}
