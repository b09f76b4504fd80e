import { existsSync, readFileSync } from 'node:fs';
import { UsageError } from '../errors.ts';
import { createFile } from '../host/files.ts';
import { packageFile } from '../package.ts';

/** The prebuilt program for this machine's processor. */
export function binaryPath(name: 'probe' | 'range'): string {
  const path = packageFile('probes', 'bin', `${name}-linux-${process.arch}`);
  if (!existsSync(path)) throw new UsageError(`sandproof has probes for x86-64 and arm64, not for ${process.arch}`);
  return path;
}

/** Puts a copy of the probe where any uid can run it. */
export const copyProbe = (destination: string): void => copyOpenly(binaryPath('probe'), destination);

export const copyModule = (flavour: 'wasi' | 'wasix', destination: string): void =>
  copyOpenly(packageFile('probes', 'bin', `probe-${flavour}.wasm`), destination);

function copyOpenly(source: string, destination: string): void {
  createFile(destination, readFileSync(source), 0o755);
}
