// What the host can see of a sandbox. It is decided here once, from what the survey has gathered.
import type { Description } from '../../backends/backend.ts';
import type { CarrierSearch } from '../../host/carriers.ts';
import { kernelsDiffer } from '../inventory/readings.ts';
import type { Gathered } from './gathered.ts';

export interface Sighting {
  /** Set if the host found the probe's own process. */
  probe: { direct: boolean; existing: boolean } | null;
  /** Set if the host found only the processes that carry the probe, such as a hypervisor's. */
  carriers: { by: CarrierSearch['by']; existing: boolean; onOtherKernel: boolean } | null;
  engine: Pick<Description, 'existing' | 'elsewhere'> | null;
  /** The probe is source code, and has read the kernel's table of mounts. */
  sourceReadsMounts: boolean;
}

export interface Sight {
  /** The sandbox runs on this machine. */
  sameHost: boolean;
  ownKernel: boolean;
  /** The workload descends from the launcher, with no engine in between. */
  direct: boolean;
  /** The sandbox was there before the run. */
  existing: boolean;
  /** How the sandbox's mounts relate to the host's. */
  mounts: { traceable: boolean; direct: boolean; existing: boolean };
}

export const sightingIn = ({ outside, carried, description, runtime, inside, onHost }: Gathered): Sighting => ({
  probe: outside,
  carriers: carried && { by: carried.by, existing: carried.existing, onOtherKernel: kernelsDiffer(inside, onHost) },
  engine: description,
  sourceReadsMounts: runtime !== null && !runtime.mounts,
});

export function sightOf({ probe, carriers, engine, sourceReadsMounts }: Sighting): Readonly<Sight> {
  const ownKernel = carriers?.onOtherKernel ?? false;
  const sameHost = (probe !== null || carriers !== null) && !engine?.elsewhere;
  const hasHostsTable = sourceReadsMounts && !ownKernel;
  const existing = Boolean(probe?.existing || engine?.existing || carriers?.existing);
  const byLauncher = carriers?.by === 'launcher';
  return {
    sameHost,
    ownKernel,
    direct: probe?.direct ?? byLauncher,
    // A service is older than the run, though it may make new mounts for each job.
    existing: existing || carriers?.by === 'service',
    mounts: {
      traceable: sameHost && (probe !== null || hasHostsTable),
      direct: probe?.direct ?? (hasHostsTable && byLauncher),
      existing,
    },
  };
}
