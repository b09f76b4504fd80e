// Which twins this machine can run. Nothing is installed or pulled to change that.

import { execa } from 'execa';
import { findProgram } from '../../backends/agent/installation.ts';
import { docker } from '../../backends/engine/image.ts';
import type { CalibrationRuntime } from './calibration.ts';
import type { Twin } from './twins/fixture.ts';

const QEMU = 'qemu-system-x86_64';

const dockerVersion = (): ReturnType<typeof docker> => docker(['version', '--format', '{{.Server.Version}}']);

/** Null if it cannot be asked. */
export async function dockerRelease(): Promise<number | null> {
  const version = await dockerVersion();
  return 'complaint' in version ? null : Number.parseInt(version.output, 10);
}

/** Why the runtime cannot be used, or null if it can. */
export async function whyNotRuntime(runtime: CalibrationRuntime, kernel?: string): Promise<string | null> {
  if (runtime === 'microvm') {
    const { failed } = await execa(QEMU, ['--version'], { reject: false, timeout: 10_000 });
    if (failed) return `no QEMU: ${QEMU} is not on the PATH`;
    if (process.arch !== 'x64') return "the microVM is x86-64, and this machine's probe is not";
    return kernel === undefined ? 'needs a guest kernel; name one with --kernel' : null;
  }
  if (runtime === 'agent') {
    const lacking = ['claude', 'bwrap', 'socat'].find((name) => !findProgram(name, process.env.PATH ?? ''));
    return lacking ? `no Claude Code with its sandbox: ${lacking} is not on the PATH` : null;
  }
  if (runtime === 'docker') {
    const version = await dockerVersion();
    return 'complaint' in version ? `no Docker: ${version.complaint}` : null;
  }
  const { failed } = await execa('bwrap', ['--version'], { reject: false, timeout: 10_000 });
  return failed ? 'no bubblewrap: bwrap is not on the PATH' : null;
}

export function whyNotTwin(
  { live, intercept, needs, runtime, mendedInDocker }: Twin,
  imageGiven: boolean,
  release: number | null,
): string | null {
  if (mendedInDocker && release && release >= mendedInDocker)
    return `Docker ${mendedInDocker} and later have no such weakness`;
  if (live) return 'its twin dials real addresses';
  if (intercept) return "its twin changes the host's firewall";
  if (needs === 'root' && process.getuid?.() !== 0) return 'needs root';
  return needs === 'shell' && runtime === 'docker' && !imageGiven
    ? 'needs an image with a shell; name one with --image'
    : null;
}
