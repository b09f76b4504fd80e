// Builds the static binaries in probes/bin, or with --check shows that they match their source.
import { join } from 'node:path';
import { $, fs, glob, tempdir } from 'zx';
import { readOptions } from './lib/options.mjs';
import { root, say, stop } from './lib/project.mjs';
import { findZig } from './lib/zig.mjs';

const FLAGS = ['-Os', '-static', '-s', '-Wall', '-Wextra', '-Werror', '-std=c11', '-D_GNU_SOURCE'];
/** The probe may travel in one argument of 128 KiB, and nothing unwinds its stack. */
const SMALL = ['-fno-unwind-tables', '-fno-asynchronous-unwind-tables', '-fomit-frame-pointer'];
const LINUX = { x64: 'x86_64-linux-musl', arm64: 'aarch64-linux-musl' };
const WASI = [
  'probes/src/{clock,environment,files,fill,load,plan,reply,search,shapes}.c',
  'probes/wasi/{folders,main}.c',
];

const BINARIES = [
  ...Object.entries(LINUX).flatMap(([arch, target]) => [
    { name: `probe-linux-${arch}`, arch, target, patterns: ['probes/src/*.c'] },
    { name: `range-linux-${arch}`, arch, target, patterns: ['probes/range/*.c'] },
    { name: `stage-linux-${arch}`, arch, target, patterns: ['probes/stage/*.c'] },
    { name: `folders-linux-${arch}`, arch, target, patterns: ['probes/folders/*.c'] },
  ]),
  // QEMU's microvm machine is x86-64.
  { name: 'guest-linux-x64', arch: 'x64', target: LINUX.x64, patterns: ['fixtures/microvm/guest/*.c'] },
  { name: 'probe-wasi.wasm', arch: 'wasm', target: 'wasm32-wasi', patterns: [...WASI, 'probes/wasi/plain.c'] },
  { name: 'probe-wasix.wasm', arch: 'wasm', target: 'wasm32-wasi', patterns: [...WASI, 'probes/wasi/wasix.c'] },
];

const { check, arch } = readOptions('npm run build:probe -- [--check] [--arch x64|arm64|wasm]', {
  check: { type: 'boolean' },
  arch: { type: 'string' },
});
const wanted = BINARIES.filter((binary) => arch === undefined || binary.arch === arch);
if (wanted.length === 0) stop(`--arch is x64, arm64 or wasm, not "${arch}".`, 2);

const zig = await findZig();
const staging = tempdir();

/** Builds one binary, and returns what went wrong, if anything. */
async function build({ name, target, patterns }) {
  const sources = (await glob(patterns, { cwd: root })).sort();
  if (sources.length === 0) return `${name}: there is no C source in ${patterns.join(' or ')}`;

  const built = join(staging, name);
  const run = $({ cwd: root, nothrow: true, quiet: true });
  const compiled = await run`${zig} cc -target ${target} ${FLAGS} ${SMALL} -o ${built} ${sources}`;
  if (!compiled.ok) return `${name} did not compile:\n${compiled.stderr}`;

  const bytes = await fs.readFile(built);
  const committed = join(root, 'probes/bin', name);
  if (check) {
    const same = (await fs.pathExists(committed)) && bytes.equals(await fs.readFile(committed));
    if (!same) return `probes/bin/${name} does not match its source: run "npm run build:probe" and commit it.`;
  } else {
    // A rename, because the old binary may be running.
    await fs.outputFile(`${committed}.new`, bytes, { mode: 0o755 });
    await fs.rename(`${committed}.new`, committed);
  }
  say(`probes/bin/${name}: ${bytes.length} bytes${check ? ', matches its source' : ''}`);
}

const problems = [];
try {
  problems.push(...(await Promise.all(wanted.map(build))));
} finally {
  await fs.remove(staging);
}
if (problems.some(Boolean)) stop(problems.filter(Boolean).join('\n'));
