// The first launch: it proves that the probe runs inside, and gathers what it, the host and the engine can tell.

import { realpathSync } from 'node:fs';
import { totalmem } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Delivery, Description } from '../../backends/backend.ts';
import { systemTasks } from '../../host/cgroups.ts';
import { orNull } from '../../host/files.ts';
import { hostMounts } from '../../host/procfs.ts';
import type { Residents } from '../../host/residents.ts';
import { answersIn, mountsIn, questions } from '../inventory/readings.ts';
import type { Job } from '../job.ts';
import type { Sandbox } from '../sandbox.ts';
import type { Session } from '../session.ts';
import { type Arrival, arrive, killOrRelease } from './arrive.ts';
import { type CarrierFacts, findCarriers } from './carried.ts';
import { mountsFrom } from './conclude.ts';
import { type FirstLook, lookFirst } from './first-look.ts';
import type { Gathered } from './gathered.ts';
import { findInterpreter } from './interpreter.ts';
import { carrierReading, listMounts, mountsOfNextJob, undecidedAmong } from './mounts.ts';
import type { Outside } from './outside.ts';
import { proxyQuestions, proxyVariableIn } from './proxy.ts';
import { readRuntime } from './runtime.ts';
import { goneWith, madeForJob } from './transient.ts';

export interface FirstLaunch {
  gathered: Gathered;
  delivery: Delivery;
  description: Description | null;
  /** The program that carries the workload, if one does. */
  carrier: string | null;
  startupMs: number;
  /** The first lines that the launcher printed beside the probe. */
  said: string[];
  /** The sandbox that was surveyed, whose paths and names differ from run to run. */
  sandbox: Sandbox;
  job: Job;
  /** Null where the host sees neither the probe nor what carries it. */
  residents: Residents | null;
  /** The folders of its cgroups, where the host can see it. */
  groups: string[];
  /** Paths and names in its settings that are new for each job. */
  madeForJob: string[];
  /** The host ended its probe with SIGKILL. */
  killed: boolean;
}

async function carriersOf(
  session: Session,
  { delivery, sandbox, job }: Arrival,
  look: FirstLook,
): Promise<CarrierFacts | null> {
  if (delivery.probe.interpreted) return findInterpreter(session, sandbox, job.launcher.pid !== null);
  return look.mayBeCarried && !look.description?.existing ? findCarriers(session, sandbox) : null;
}

function aroundLaunch(
  session: Session,
  { sandbox, job }: Arrival,
): Pick<Gathered, 'terms' | 'run' | 'launch' | 'machine'> {
  const { input, output, home, workspace, limits } = session.contract.contract;
  const { gateway: socket = '', 'gateway.port': port = '' } = session.values;
  return {
    terms: { input, output, home, workspace, limits },
    run: { folder: session.journal.folder, folders: sandbox.folders, gateway: { socket, port } },
    launch: {
      hasLauncher: job.launcher.pid !== null,
      outputLandsWithCaller: session.backend.outputLandsWithCaller,
      ...(session.contract.sandbox.mcp?.command && { getsEnvironment: true }),
    },
    machine: { memory: totalmem(), systemTasks: systemTasks() },
  };
}

/** Without a carrier's command line and variables, which may hold secrets. */
function plainly(
  { outside, description, hostLinks, engineProblem }: FirstLook,
  carried: CarrierFacts | null,
): Pick<Gathered, 'outside' | 'carried' | 'description' | 'hostLinks' | 'engineProblem'> {
  const seen = ({ residents: _, mounts: __, groups: ___, ...rest }: Outside): Gathered['outside'] => rest;
  const carrying = ({
    uid,
    anyRoot,
    cgroup,
    sharesNetwork,
    sharesPids,
    carrierSearch,
    residents,
  }: CarrierFacts): Gathered['carried'] => ({
    ...{ uid, anyRoot, cgroup, sharesNetwork, sharesPids },
    by: carrierSearch.by,
    ...(carrierSearch.by === 'service' && carrierSearch.startedByRun && { startedByRun: true }),
    existing: Boolean(residents.first),
  });
  return {
    outside: outside && seen(outside),
    carried: carried && carrying(carried),
    description,
    hostLinks,
    engineProblem,
  };
}

/** With `mayKill`, the launch ends by a signal if nothing more is to be learnt from it. */
export async function gather(session: Session, mayKill: boolean): Promise<FirstLaunch | { problem: string }> {
  const asked = questions(session.canaries.prefix);
  const proxySettings = proxyQuestions();
  const before = hostMounts();
  // After the sandbox has been launched, which takes far longer.
  const runner = nextTurn().then(() =>
    session.startOnHost([asked.self, asked.boot, asked.interfaces, asked.resolver]).finished(),
  );
  runner.catch(() => 'it is awaited below, unless the sandbox does not start');
  const look = (arrival: Arrival): Promise<FirstLook> => lookFirst(session, asked, before, arrival);
  const needsNoMore = ({ job, delivery }: Arrival, { outside }: FirstLook): boolean =>
    mayKill && outside !== null && !delivery.readCarrier && mountsIn(job.transcript.of(asked.mounts)) !== null;
  const arrived = await arrive(session, [...Object.values(asked), ...proxySettings], look, needsNoMore);
  if ('problem' in arrived) return arrived;

  const { arrival, seen, kept } = arrived;
  const { delivery, sandbox, job } = arrival;
  const { outside, description } = seen;
  const [inside, onHost] = [answersIn(job.transcript, asked), answersIn((await runner).transcript, asked)];
  const carried = await carriersOf(session, arrival, seen);
  const runtime = delivery.probe.interpreted ? readRuntime(job.transcript, asked, carried) : null;
  session.carrierSearch = carried?.carrierSearch ?? null;
  const reading = carrierReading(arrival, carried);
  const isGuest = !runtime && (carried || delivery.readCarrier);
  const listed = await listMounts(sandbox, inside.mounts, seen, isGuest ? reading : null);
  const { mounts: paths } = session.contract.contract;
  const soFar: Gathered = {
    ...aroundLaunch(session, arrival),
    ...plainly(seen, carried),
    ...(seen.repliesLate && { repliesLate: true }),
    inside,
    onHost,
    proxy: proxyVariableIn(job.transcript, proxySettings),
    runtime,
    lacks: [...delivery.probe.lacks, ...reading.lacks],
    mounts: {
      ...(runtime?.mounts ?? listed),
      onHost: seen.hostMounts,
      declared: paths.map((path) => ({ path, real: orNull(() => realpathSync(path)) })),
      newcomers: seen.newcomers.map(({ point }) => point),
      gone: [],
    },
  };
  const undecided = undecidedAmong(seen.newcomers, mountsFrom(soFar));
  // A launcher may tidy up only after a job that ended well.
  if (kept && undecided.length > 0) job.release();
  const gone = await goneWith(job, undecided, session.contract.sandbox.startup);
  return {
    gathered: { ...soFar, mounts: { ...soFar.mounts, gone } },
    delivery,
    description,
    carrier: carried?.program ?? null,
    startupMs: seen.startupMs,
    said: job.transcript.noise
      .split('\n')
      .filter(Boolean)
      .slice(0, 10)
      .map((line) => line.slice(0, 300)),
    sandbox,
    job,
    residents: outside?.residents ?? carried?.residents ?? null,
    groups: outside?.groups ?? [],
    madeForJob: [...(await madeForJob(undecided, () => mountsOfNextJob(sandbox))), ...(description?.madeForJob ?? [])],
    killed: kept && undecided.length === 0 && killOrRelease(arrival),
  };
}
