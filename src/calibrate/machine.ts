// Which twins this machine can run. Nothing is installed or pulled to change that.
import { execa } from 'execa';
import type { Twin } from '../../fixtures/twins/fixture.ts';
import type { CalibrationRuntime } from './calibration.ts';
import { docker } from './image.ts';

/** Why the runtime cannot be used, or null if it can. */
export async function whyNotRuntime(runtime: CalibrationRuntime): Promise<string | null> {
  if (runtime === 'docker') {
    const version = await docker(['version', '--format', '{{.Server.Version}}']);
    return 'complaint' in version ? `no Docker: ${version.complaint}` : null;
  }
  const { failed } = await execa('bwrap', ['--version'], { reject: false, timeout: 10_000 });
  return failed ? 'no bubblewrap: bwrap is not on the PATH' : null;
}

export function whyNotTwin({ live, needs, runtime }: Twin, imageGiven: boolean): string | null {
  if (live) return 'its twin dials real addresses';
  if (needs === 'root' && process.getuid?.() !== 0) return 'needs root';
  return needs === 'shell' && runtime === 'docker' && !imageGiven
    ? 'needs an image with a shell; name one with --image'
    : null;
}
