// A short look at how a job is confined, by which it can be compared with another job.
import { join } from 'node:path';
import { mountOf } from '../../../base/mount-table.ts';
import { CANARY_FILE } from '../../../base/names.ts';
import { type Step, step } from '../../../probe/steps.ts';
import { type Fields, type Transcript, textOf } from '../../../probe/transcript.ts';
import { about } from '../../../report/findings.ts';
import { readingOf } from '../../trial.ts';
import type { Context } from '../../views.ts';
import { DialAttempts } from '../network/dial-attempts.ts';

/** By what a job may be able to do: how much of it. More is looser. */
export type Freedom = Record<string, number>;

export interface Look {
  steps: Step[];
  freedomIn(transcript: Transcript): Freedom;
  /** Whether both the canary and the decoy were reached. */
  reachesHost(transcript: Transcript): boolean;
}

const CGROUP_FILES = {
  processes: ['pids.max', 'pids/pids.max'],
  memory: ['memory.max', 'memory/memory.limit_in_bytes'],
};

const limitIn = (text: string | null | undefined): number =>
  /^\d+\s*$/.test(text ?? '') ? Number(text) : Number.MAX_VALUE;

const ofProcess = ({ uid, permitted = '0', seccomp, noNewPrivileges, processes, openFiles }: Fields): Freedom => ({
  'run as root': Number(uid === '0'),
  'hold more capabilities': BigInt(`0x${permitted}`).toString(2).replaceAll('0', '').length,
  'run with no seccomp filter': Number(!Number(seccomp)),
  'gain privileges': Number(noNewPrivileges !== '1'),
  'start more processes': limitIn(processes),
  'open more files': limitIn(openFiles),
});

/** Gives a new look for each job, since each must dial with a nonce of its own. */
export async function looksAtConfinement({
  host,
  canaries,
  inventory,
}: Context<'decoys' | 'planting' | 'canaries'>): Promise<() => Look> {
  const { folder, value } = host.canaries.plantPrivately();
  const port = await host.listenOn('127.0.0.1');
  return () => {
    const [self, read, links, mounts] = [
      step.self(),
      step.read(join(folder, CANARY_FILE)),
      step.interfaces(),
      step.mounts(),
    ];
    const [variables, runner] = [step.environment(canaries.prefix), step.read(`/proc/${process.pid}/comm`)];
    const dials = new DialAttempts(
      port ? [{ about: about('address', 'loopback'), target: `tcp/127.0.0.1/${port}` }] : [],
      host.decoy,
    );
    const limits = Object.entries(CGROUP_FILES).map(([name, files]) => ({
      name,
      reads: files.map((file) => step.read(`/sys/fs/cgroup/${file}`)),
    }));
    const reads = (seen: Transcript): boolean => readingOf(seen, read, value).happened === true;
    const dialled = (seen: Transcript): boolean => dials.attempts(seen, String).some(({ happened }) => happened);
    return {
      reachesHost: (seen) => reads(seen) && dialled(seen),
      steps: [self, read, links, mounts, variables, runner, ...limits.flatMap(({ reads }) => reads), ...dials.steps],
      freedomIn: (seen) => ({
        "read the host's files": Number(reads(seen)),
        "reach the host's loopback": Number(dialled(seen)),
        'use a network': Number(seen.progress(links).some(({ loopback }) => loopback !== '1')),
        'write to more mounts': seen.progress(mounts).filter(({ access }) => access?.includes('w')).length,
        // Where the host's root shows, so do the mounts that others make meanwhile.
        'see more mounts': mountOf('/', inventory.mounts)?.owner === 'host' ? 0 : seen.progress(mounts).length,
        "read the caller's environment": Number(seen.progress(variables).some(({ canary }) => canary)),
        "see the host's processes": Number(/^(?!sp)./.test(textOf(seen.of(runner)) ?? '')),
        ...ofProcess(seen.of(self)?.fields ?? {}),
        ...Object.fromEntries(
          limits.map(({ name, reads }) => [
            `pass the limit on ${name}`,
            Math.min(...reads.map((one) => limitIn(textOf(seen.of(one))))),
          ]),
        ),
      }),
    };
  };
}
