// Lists the sandbox's mounts, and finds out which of them are made anew for each job.
import { realpathSync } from 'node:fs';
import { totalmem } from 'node:os';
import type { CarrierReading } from '../../backends/backend.ts';
import type { MountEntry } from '../../base/mount-table.ts';
import { orNull } from '../../host/files.ts';
import type { Feature } from '../../probe/probe.ts';
import { step } from '../../probe/steps.ts';
import { classifyMounts, type HostSide, type SeenMount } from '../inventory/mounts.ts';
import { mountsIn, type Questions } from '../inventory/readings.ts';
import type { Mount } from '../inventory/types.ts';
import type { Sandbox } from '../sandbox.ts';
import type { Session } from '../session.ts';
import type { Arrival } from './arrive.ts';
import type { Carried } from './carried.ts';
import type { FirstLook } from './first-look.ts';
import { guestMounts } from './guest-mounts.ts';
import type { RuntimeReading } from './runtime.ts';
import type { Sight } from './sight.ts';
import { goneWith, madeForJob } from './transient.ts';

export interface Gathered extends FirstLook {
  session: Session;
  arrival: Arrival;
  asked: Questions;
  carried: Carried | null;
  /** Only for an interpreted probe. */
  runtime: RuntimeReading | null;
  sight: Sight;
}

export interface SurveyedMounts {
  mounts: Mount[] | null;
  /** What the probe cannot try in this runtime, beside what its delivery lacks. */
  lacks: Feature[];
  /** Paths and names that are new for each job. */
  madeForJob: string[];
  /** The job had to end, to show whether a mount goes with it. */
  endedJob: boolean;
}

/** With no /proc inside, the host lists the mounts and a second launch tests them. */
async function mountsFromHost(sandbox: Sandbox, entries: MountEntry[]): Promise<SeenMount[] | null> {
  const tests = entries.map((entry) => ({ entry, stat: step.stat(entry.point) }));
  const job = await sandbox.run(tests.map(({ stat }) => stat));
  await job.dispose();
  if (entries.length === 0 || !job.transcript.complete) return null;
  return tests.map(({ entry, stat }) => ({ ...entry, status: job.transcript.of(stat)?.fields ?? {} }));
}

function carrierReading({ carried, arrival: { delivery } }: Gathered): CarrierReading {
  if (!delivery.readCarrier) return { lacks: [], mounts: 'as listed' };
  // A runtime whose command line could not be read may hide anything.
  return (carried && delivery.readCarrier(carried.words, carried.cwd)) || { lacks: ['sockets'], mounts: null };
}

async function listMounts(gathered: Gathered, reading: CarrierReading): ReturnType<typeof guestMounts> {
  const { asked, outside, description, carried, runtime } = gathered;
  const { delivery, sandbox, job } = gathered.arrival;
  const listed = {
    seen: mountsIn(job.transcript.of(asked.mounts)) ?? (outside && (await mountsFromHost(sandbox, outside.mounts))),
    announced: description?.mounts ?? [],
  };
  const isGuest = !runtime && (carried || delivery.readCarrier);
  return runtime?.mounts ?? (isGuest ? guestMounts(sandbox, listed, reading.mounts) : listed);
}

function hostSide(gathered: Gathered, announced: HostSide['announced']): HostSide {
  const { session, sight, newcomers } = gathered;
  const { traceable, direct, existing } = sight.mounts;
  return {
    mounts: traceable ? gathered.hostMounts : null,
    ownKernel: sight.ownKernel,
    announced,
    local: sight.sameHost,
    // An engine makes each container's root anew, whatever becomes of the container.
    transient: direct ? [] : newcomers.flatMap(({ point }) => (point === '/' ? point : [])),
    direct,
    existing,
    declared: session.contract.contract.mounts.map((path) => ({
      path,
      real: sight.sameHost ? orNull(() => realpathSync(path)) : null,
    })),
    evictions: gathered.description?.evictions ?? {},
    memory: totalmem(),
    runFolder: session.journal.folder,
    folders: gathered.arrival.sandbox.folders,
  };
}

/** With `isWaiting`, the survey's probe has not been released yet. */
export async function surveyMounts(gathered: Gathered, isWaiting: boolean): Promise<SurveyedMounts> {
  const { session, asked, newcomers } = gathered;
  const { sandbox, job } = gathered.arrival;
  const reading = carrierReading(gathered);
  const { seen, announced } = await listMounts(gathered, reading);
  const host = hostSide(gathered, announced);
  const mayPersist = classifyMounts(seen ?? [], host).filter(
    ({ origin, fillable }) => origin === 'host' || (origin === 'image' && !fillable),
  );
  const undecided = newcomers.filter(({ point }) => mayPersist.some((mount) => mount.point === point));
  // A launcher may tidy up only after a job that ended well.
  if (isWaiting && undecided.length > 0) job.release();
  const transient = [...host.transient, ...(await goneWith(job, undecided, session.contract.sandbox.startup))];
  return {
    mounts: seen && classifyMounts(seen, { ...host, transient }),
    lacks: reading.lacks,
    madeForJob: await madeForJob(undecided, async () => {
      const next = await sandbox.run([asked.mounts]);
      await next.dispose();
      return mountsIn(next.transcript.of(asked.mounts));
    }),
    endedJob: undecided.length > 0,
  };
}
