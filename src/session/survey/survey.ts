// The first launch: it proves that the probe runs inside, and finds the effective configuration.

import { realpathSync } from 'node:fs';
import { totalmem } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { CarrierReading, Delivery, Description } from '../../backends/backend.ts';
import { messageOf } from '../../base/errors.ts';
import type { MountEntry } from '../../base/mount-table.ts';
import { now } from '../../base/time.ts';
import { orNull } from '../../host/files.ts';
import { hostMounts } from '../../host/procfs.ts';
import type { Residents } from '../../host/residents.ts';
import { step } from '../../probe/steps.ts';
import type { Reply } from '../../probe/transcript.ts';
import type { Inventory } from '../../report/types.ts';
import { linksIn } from '../inventory/links.ts';
import { classifyMounts, type HostSide, type SeenMount } from '../inventory/mounts.ts';
import { kernelsDiffer, mountsIn, questions } from '../inventory/readings.ts';
import type { Job } from '../job.ts';
import type { Sandbox } from '../sandbox.ts';
import type { Session } from '../session.ts';
import { type Arrival, arrive, killOrRelease } from './arrive.ts';
import { findCarriers, mayBeCarried } from './carried.ts';
import { inventoryFrom } from './conclude.ts';
import { guestMounts } from './guest-mounts.ts';
import { findInterpreter } from './interpreter.ts';
import { lookFromOutside, type Outside } from './outside.ts';
import { proxyQuestions } from './proxy.ts';
import { readRuntime } from './runtime.ts';
import { goneWith, madeForJob, type Newcomer, newcomersIn } from './transient.ts';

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

interface Seen {
  outside: Outside | null;
  description: Description | string;
  /** The host's links, where the sandbox has any of its own. */
  hostLinks: Reply | null;
  during: MountEntry[];
  newcomers: Newcomer[];
  mayBeCarried: boolean;
  startupMs: number;
}

/** With no /proc inside, the host lists the mounts and a second launch tests them. */
async function mountsFromHost(sandbox: Sandbox, entries: MountEntry[]): Promise<SeenMount[] | null> {
  const tests = entries.map((entry) => ({ entry, stat: step.stat(entry.point) }));
  const job = await sandbox.run(tests.map(({ stat }) => stat));
  await job.dispose();
  if (entries.length === 0 || !job.transcript.complete) return null;
  return tests.map(({ entry, stat }) => ({ ...entry, status: job.transcript.of(stat)?.fields ?? {} }));
}

async function linksAround(session: Session, pid: number): Promise<Reply | null> {
  const links = step.links(pid);
  return (await session.startOnHost([links]).finished()).transcript.of(links);
}

function noticesOf({ transcript }: Job, { abilities }: Inventory, { description }: Seen): string[] {
  const said = transcript.noise.split('\n').filter(Boolean).slice(0, 10);
  return [
    ...said.map((line) => `the launcher said: ${line.slice(0, 300)}`),
    !abilities.sameHost && "the sandbox's host cannot be seen from this machine, so checks that need it are undecided",
    abilities.carried &&
      "the workload's processes cannot be seen from the host, so the processes that carry it are watched in their place",
    typeof description === 'string' && `the engine could not be asked about the sandbox: ${description}`,
  ].flatMap((notice) => notice || []);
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
  const look = async (arrival: Arrival): Promise<Seen> => {
    const { job } = arrival;
    // Where nothing shows until the job is over, the probe's wait for the host has run out by now.
    const waited = job.transcript.of(arrival.hold) ? Number(arrival.hold.args[1]) : 0;
    const startupMs = Math.max(0, Math.round(now() - job.launchedAt - waited));
    const probe = await job.waiter();
    const outside = probe && lookFromOutside(job, probe, session.watch);
    const during = hostMounts();
    const newcomers = newcomersIn(outside?.mounts ?? [], before, during, arrival.launchedAt);
    // A sandbox whose output comes late may have links that it has not told of yet.
    const linked = probe && !outside?.sharesNetwork && linksIn(job.transcript.of(asked.links), null)?.length !== 0;
    const hostLinks = linked ? await linksAround(session, probe.pid) : null;
    const description = await session.backend
      .describe(job.tag, outside ?? { direct: false, existing: false })
      .catch(messageOf);
    const maybe = !outside && !arrival.delivery.probe.interpreted && (await mayBeCarried(session, job));
    return { outside, description, hostLinks, during, newcomers, mayBeCarried: maybe, startupMs };
  };
  const needsNoMore = ({ job, delivery }: Arrival, { outside }: Seen): boolean =>
    mayKill && outside !== null && !delivery.readCarrier && mountsIn(job.transcript.of(asked.mounts)) !== null;
  const arrived = await arrive(session, [...Object.values(asked), ...proxySettings], look, needsNoMore);
  if ('problem' in arrived) return arrived;

  const { delivery, sandbox, job } = arrived.arrival;
  const { outside, during, newcomers, startupMs } = arrived.seen;
  const { transcript } = job;
  const description = typeof arrived.seen.description === 'string' ? null : arrived.seen.description;
  const onHost = (await runner).transcript;
  const { interpreted } = delivery.probe;
  const mayBeFound = arrived.seen.mayBeCarried && !description?.existing;
  const carried = interpreted
    ? await findInterpreter(session, sandbox, job.launcher.pid !== null)
    : mayBeFound
      ? await findCarriers(session, sandbox)
      : null;
  const runtime = interpreted ? readRuntime(transcript, asked, carried) : null;
  session.carriage = carried?.carriage ?? null;
  const ownKernel = carried !== null && kernelsDiffer(transcript, onHost, asked);
  const sameHost = (outside !== null || carried !== null) && !description?.elsewhere;

  // A runtime that could not be read may hide anything.
  const unread: CarrierReading = delivery.readCarrier
    ? { lacks: ['sockets'], mounts: null }
    : { lacks: [], mounts: 'as listed' };
  const reading = (carried && delivery.readCarrier?.(carried.words, carried.cwd)) || unread;
  const listed = {
    seen: mountsIn(transcript.of(asked.mounts)) ?? (outside && (await mountsFromHost(sandbox, outside.mounts))),
    announced: description?.mounts ?? [],
  };
  const isGuest = !runtime && (carried || delivery.readCarrier);
  const { seen, announced } =
    runtime?.mounts ?? (isGuest ? await guestMounts(sandbox, listed, reading.mounts) : listed);
  const hasKernelsTable = runtime !== null && !runtime.mounts && !ownKernel;
  const traceable = sameHost && (outside !== null || hasKernelsTable);
  const direct = outside?.direct ?? (hasKernelsTable && carried?.carriage.by === 'launcher');
  const host: HostSide = {
    mounts: traceable ? { before, during } : null,
    ownKernel,
    announced,
    local: sameHost,
    // An engine makes each container's root anew, whatever becomes of the container.
    transient: direct ? [] : newcomers.flatMap(({ point }) => (point === '/' ? point : [])),
    direct,
    existing: Boolean(outside?.existing || description?.existing || carried?.residents.first),
    declared: session.contract.contract.mounts.map((path) => ({
      path,
      real: sameHost ? orNull(() => realpathSync(path)) : null,
    })),
    evictions: description?.evictions ?? {},
    memory: totalmem(),
    runFolder: session.journal.folder,
    folders: sandbox.folders,
  };
  const lasting = classifyMounts(seen ?? [], host).filter(
    ({ origin, fillable }) => origin === 'host' || (origin === 'image' && !fillable),
  );
  const undecided = newcomers.filter(({ point }) => lasting.some((mount) => mount.point === point));
  // A launcher may tidy up only after a job that ended well.
  if (arrived.kept && undecided.length > 0) job.release();
  const transient = [...host.transient, ...(await goneWith(job, undecided, session.contract.sandbox.startup))];
  const mounts = seen && classifyMounts(seen, { ...host, transient });

  const ownNames = await madeForJob(undecided, async () => {
    const next = await sandbox.run([asked.mounts]);
    await next.dispose();
    return mountsIn(next.transcript.of(asked.mounts));
  });
  const findings = { session, arrival: arrived.arrival, asked, proxySettings, onHost, description, outside, carried };
  const inventory = inventoryFrom({
    ...findings,
    hostLinks: arrived.seen.hostLinks,
    sameHost,
    ownKernel,
    mounts,
    lacks: reading.lacks,
    runtime,
  });
  const carrier = carried?.program ?? null;
  return {
    inventory,
    delivery,
    description,
    carrier,
    startupMs,
    notices: noticesOf(job, inventory, arrived.seen),
    sandbox,
    job,
    residents: outside?.residents ?? carried?.residents ?? null,
    groups: outside?.groups ?? [],
    madeForJob: [...ownNames, ...(description?.madeForJob ?? [])],
    killed: arrived.kept && undecided.length === 0 && killOrRelease(arrived.arrival),
  };
}
