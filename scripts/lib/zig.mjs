// The probe's binaries are compared byte for byte, so exactly one compiler version will do.
import { $ } from 'zx';
import { cachedProgram, canInstall, install } from './conda.mjs';
import { findProgram, say, stop } from './project.mjs';

const VERSION = '0.15.2';

async function isPinned(zig) {
  if (!zig) return false;
  const answer = await $({ nothrow: true, quiet: true })`${zig} version`;
  return answer.stdout.trim() === VERSION;
}

export async function findZig() {
  const cached = cachedProgram('zig', VERSION);
  for (const zig of [process.env.ZIG, findProgram('zig'), cached]) {
    if (await isPinned(zig)) return zig;
    if (zig && zig === process.env.ZIG) say(`Ignoring ZIG=${zig}, which is not zig ${VERSION}.`);
  }
  if (!canInstall()) {
    stop(
      `The probe is built with zig ${VERSION}. Put it on PATH or name it in ZIG, or install micromamba to fetch it.`,
    );
  }
  await install('zig', VERSION);
  if (!(await isPinned(cached))) stop(`micromamba left no working zig ${VERSION} at ${cached}.`);
  return cached;
}
