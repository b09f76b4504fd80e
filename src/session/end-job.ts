// Ends whatever is left of one launch, gently first, so that its launcher can tidy up after itself.

import type { Exit } from '../base/exit.ts';
import { within } from '../base/time.ts';
import { type HostProcess, isAlive, signalProcess } from '../host/procfs.ts';
import type { Launched } from '../host/spawn.ts';
import { endProcesses } from '../host/sweep.ts';
import type { JobSetting } from './job-setting.ts';

interface Ending {
  tag: string;
  launcher: Launched;
  exit: Exit | null;
  probes(): HostProcess[];
  living(): HostProcess[];
}

export async function endJob(job: Ending, { watch, journal, backend, carrierSearch }: JobSetting): Promise<void> {
  const remove = async (): Promise<unknown> => backend?.remove(job.tag).catch(() => 'the final sweep reports it');
  // A container's carriers are the engine's to end.
  const family = [...watch.family(job.tag), ...(carrierSearch?.by === 'launcher' ? job.living() : [])];
  if (!job.exit || family.length > 0) {
    // The probe may have stopped some of them.
    for (const member of family) signalProcess(member, 'SIGCONT');
    for (const probe of job.probes()) signalProcess(probe, 'SIGKILL');
    if (!(await within(job.launcher.exited, 50))) await remove();
    if (!(await within(job.launcher.exited, 300))) job.launcher.signal('SIGTERM');
    const staying = (): typeof family => family.filter(isAlive);
    await endProcesses(
      () => job.probes(),
      () => [...staying(), ...watch.marked(job.tag)],
    );
    if (!(await within(job.launcher.exited, 1000))) job.launcher.signal('SIGKILL');
  }
  await remove();
  // A launcher may start a worker that later jobs use, so its session is ended only with the run.
  for (const member of job.launcher.pid ? watch.inSession(job.launcher.pid) : []) journal.recordProcess(member);
  job.launcher.stdout?.destroy();
  job.launcher.stderr?.destroy();
}
