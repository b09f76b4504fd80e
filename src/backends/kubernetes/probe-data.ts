// The probe as a ConfigMap carries it: once for each processor that a node may have.
import { readFileSync } from 'node:fs';
import { packageFile } from '../../base/package.ts';

/** The runner's own comes first. */
export const PROCESSORS = process.arch === 'arm64' ? ['arm64', 'x64'] : ['x64', 'arm64'];

export const probeData = (): object => ({
  immutable: true,
  binaryData: Object.fromEntries(
    PROCESSORS.map((one) => [one, readFileSync(packageFile('probes', 'bin', `probe-linux-${one}`), 'base64')]),
  ),
});
