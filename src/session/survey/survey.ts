// The first launch: it proves that the probe runs inside, and finds the effective configuration.

import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Delivery, Description } from '../../backends/backend.ts';
import { hostMounts } from '../../host/procfs.ts';
import type { Residents } from '../../host/residents.ts';
import type { Inventory } from '../../report/types.ts';
import { kernelsDiffer, mountsIn, questions } from '../inventory/readings.ts';
import type { Job } from '../job.ts';
import type { Sandbox } from '../sandbox.ts';
import type { Session } from '../session.ts';
import { type Arrival, arrive, killOrRelease } from './arrive.ts';
import { type Carried, findCarriers } from './carried.ts';
import { inventoryFrom } from './conclude.ts';
import { type FirstLook, lookFirst } from './first-look.ts';
import { findInterpreter } from './interpreter.ts';
import { surveyMounts } from './mounts.ts';
import { proxyQuestions } from './proxy.ts';
import { readRuntime } from './runtime.ts';
import { sightOf } from './sight.ts';

export interface Survey {
  inventory: Inventory;
  delivery: Delivery;
  description: Description | null;
  /** The program that carries the workload, if one does. */
  carrier: string | null;
  startupMs: number;
  notices: string[];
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

function noticesOf({ transcript }: Job, { abilities }: Inventory, { engineProblem }: FirstLook): string[] {
  const said = transcript.noise.split('\n').filter(Boolean).slice(0, 10);
  return [
    ...said.map((line) => `the launcher said: ${line.slice(0, 300)}`),
    !abilities.sameHost && "the sandbox's host cannot be seen from this machine, so checks that need it are undecided",
    abilities.carried &&
      "the workload's processes cannot be seen from the host, so the processes that carry it are watched in their place",
    engineProblem !== null && `the engine could not be asked about the sandbox: ${engineProblem}`,
  ].flatMap((notice) => notice || []);
}

async function carriersOf(
  session: Session,
  { delivery, sandbox, job }: Arrival,
  look: FirstLook,
): Promise<Carried | null> {
  if (delivery.probe.interpreted) return findInterpreter(session, sandbox, job.launcher.pid !== null);
  return look.mayBeCarried && !look.description?.existing ? findCarriers(session, sandbox) : null;
}

/** With `mayKill`, the launch ends by a signal if nothing more is to be learnt from it. */
export async function survey(session: Session, { mayKill = false } = {}): Promise<Survey | { problem: string }> {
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
  const onHost = (await runner).transcript;
  const carried = await carriersOf(session, arrival, seen);
  const runtime = delivery.probe.interpreted ? readRuntime(job.transcript, asked, carried) : null;
  session.carriage = carried?.carriage ?? null;
  const sight = sightOf({
    probe: outside,
    carriers: carried && {
      by: carried.carriage.by,
      existing: Boolean(carried.residents.first),
      onOtherKernel: kernelsDiffer(job.transcript, onHost, asked),
    },
    engine: description,
    sourceReadsMounts: runtime !== null && !runtime.mounts,
  });
  const gathered = { ...seen, session, arrival, asked, carried, runtime, sight };
  const { mounts, lacks, madeForJob, endedJob } = await surveyMounts(gathered, kept);
  const inventory = inventoryFrom({ ...gathered, proxySettings, onHost, mounts, lacks });
  return {
    inventory,
    delivery,
    description,
    carrier: carried?.program ?? null,
    startupMs: seen.startupMs,
    notices: noticesOf(job, inventory, seen),
    sandbox,
    job,
    residents: outside?.residents ?? carried?.residents ?? null,
    groups: outside?.groups ?? [],
    madeForJob: [...madeForJob, ...(description?.madeForJob ?? [])],
    killed: kept && !endedJob && killOrRelease(arrival),
  };
}
