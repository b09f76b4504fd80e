import type { CarrierReading } from '../../backends/backend.ts';
import type { MountEntry } from '../../base/mount-table.ts';
import { step } from '../../probe/steps.ts';
import type { Reply } from '../../probe/transcript.ts';
import type { SeenMount } from '../inventory/mounts.ts';
import { mountsIn } from '../inventory/readings.ts';
import type { Mount } from '../inventory/types.ts';
import type { Sandbox } from '../sandbox.ts';
import type { Arrival } from './arrive.ts';
import type { CarrierFacts } from './carried.ts';
import type { FirstLook } from './first-look.ts';
import type { GuestMounts } from './guest-mounts.ts';
import { guestMounts } from './guest-mounts.ts';
import type { Newcomer } from './transient.ts';

/** With no /proc inside, the host lists the mounts and a second launch tests them. */
async function mountsFromHost(sandbox: Sandbox, entries: MountEntry[]): Promise<SeenMount[] | null> {
  const tests = entries.map((entry) => ({ entry, stat: step.stat(entry.point) }));
  const job = await sandbox.run(tests.map(({ stat }) => stat));
  await job.dispose();
  if (entries.length === 0 || !job.transcript.complete) return null;
  return tests.map(({ entry, stat }) => ({ ...entry, status: job.transcript.of(stat)?.fields ?? {} }));
}

export function carrierReading({ delivery }: Arrival, carried: CarrierFacts | null): CarrierReading {
  if (!delivery.readCarrier) return { lacks: [], mounts: 'as listed' };
  // A runtime whose command line could not be read may hide anything.
  return (carried && delivery.readCarrier(carried.words, carried.cwd)) || { lacks: ['sockets'], mounts: null };
}

/** `reading` is null unless the workload is a guest of some carrier's. */
export async function listMounts(
  sandbox: Sandbox,
  told: Reply | null,
  { outside, description }: FirstLook,
  reading: CarrierReading | null,
): Promise<GuestMounts> {
  const listed = {
    seen: mountsIn(told) ?? (outside && (await mountsFromHost(sandbox, outside.mounts))),
    announced: description?.mounts ?? [],
  };
  return reading ? guestMounts(sandbox, listed, reading.mounts) : listed;
}

/** The new mounts that may outlast the job. Only its end shows whether they do. */
export function undecidedAmong(newcomers: Newcomer[], mounts: Mount[] | null): Newcomer[] {
  const mayPersist = mounts?.filter(({ origin, fillable }) => origin === 'host' || (origin === 'image' && !fillable));
  return newcomers.filter(({ point }) => mayPersist?.some((mount) => mount.point === point));
}

export async function mountsOfNextJob(sandbox: Sandbox): Promise<SeenMount[] | null> {
  const listing = step.mounts();
  const next = await sandbox.run([listing]);
  await next.dispose();
  return mountsIn(next.transcript.of(listing));
}
