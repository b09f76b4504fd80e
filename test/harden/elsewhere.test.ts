// What harden writes holds on another machine.
import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../../src/base/package.ts';
import { timeLost } from '../../src/checks/support/resources/own-job.ts';
import { larger, sizesFor } from '../../src/workflows/harden/sizes.ts';
import { docker } from '../engines/support.ts';
import { contract, hardened } from '../harm/support.ts';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { pythonImage } from '../host/python-image.ts';
import { sandproof } from '../support/sandproof.ts';

const USED = { processes: 5, memory: 2 ** 24, disk: 0, inodes: 0, output: 0, time: 11_000 };

test('a limit that was too low raises the others or the deadline, and never both', () => {
  const sizes = sizesFor(USED);
  expect(larger(sizes, 30_000)).toMatchObject({ time: 44_000, memory: 2 * sizes.memory });
  expect(larger(sizes, 44_100)).toEqual({ ...sizes, time: 88_000 });
});

test.each([
  ['alone', [[1000, 0]], 1000, 0],
  ['beside other work', [[1000, 2000]], 3000, 2000],
  ['with more workers than cores', Array(4).fill([1000, 1000]), 2000, 0],
  ['with those, beside as much other work', Array(4).fill([1000, 3000]), 4000, 2000],
])('the time that a job loses %s', (_, threads, elapsed, lost) => {
  expect(timeLost(new Map(threads.map(([ran, waited], at) => [at, { ran, waited }])), elapsed, 2)).toBe(lost);
});

test("a job's wait for a busy processor is not counted as its time", async () => {
  // All on one core, the job gets a small share of it.
  const core = readFileSync('/proc/self/status', 'utf8').match(/Cpus_allowed_list:\s+(\d+)/)[1];
  const spinners = Array.from({ length: 3 }, () =>
    execa('taskset', ['-c', core, 'sh', '-c', 'while :; do :; done'], { reject: false }),
  );
  onTestFinished(() => void spinners.map((one) => one.kill()));
  const files = contract({ jobs: [['python3', '-c', 'import time\nwhile time.process_time() < 1: pass']] });
  const line = ['taskset', '-c', core, ...'bwrap --unshare-all --ro-bind / / --proc /proc --dev /dev'.split(' ')];
  const { check } = await sandproof(['run', '--only', 'resources.jobs', '--', ...line], { files });
  const { durationMs, observation } = check('resources.jobs');
  expect(observation.runs[0].use.time).toBeLessThan(durationMs * 0.7);
});

test('the limits leave room for a pool on 64 cores and on 128', async () => {
  const { processes, memory } = sizesFor(USED);
  const pool = (workers) => `import multiprocessing as m; print(m.Pool(${workers}).map(abs, [-1]))`;
  const limits = [`--pids-limit=${processes}`, `--memory=${memory}`, `--memory-swap=${memory}`];
  for (const workers of [64, 128])
    expect(
      await docker('run', '--rm', '--network=none', ...limits, pythonImage(), 'python3', '-c', pool(workers)),
    ).toBe('[1]');
});

const read = (path: string) => JSON.parse(readFileSync(path, 'utf8'));
const PROFILE = packageFile('fixtures/docker/seccomp.json');
const HOLDS = {
  SCMP_CMP_EQ: (value, { value: other }) => value === other,
  SCMP_CMP_NE: (value, { value: other }) => value !== other,
  SCMP_CMP_LT: (value, { value: other }) => value < other,
  SCMP_CMP_GT: (value, { value: other }) => value > other,
  SCMP_CMP_MASKED_EQ: (value, { value: mask, valueTwo = 0 }) => (value & mask) >>> 0 === valueTwo,
};

/** On x86-64, for a container with no capability. */
function allows({ syscalls }, name: string, values: number[]) {
  const applies = ({ names, args, includes }) =>
    names.includes(name) &&
    !includes?.caps &&
    (includes?.arches ?? ['amd64']).includes('amd64') &&
    (args ?? []).every((arg) => HOLDS[arg.op](values[arg.index] ?? 0, arg));
  const actions = syscalls.filter(applies).map(({ action }) => action);
  return actions.length > 0 && actions.every((action) => action === 'SCMP_ACT_ALLOW');
}

// Docker's is not part of this project: DOCKER_SECCOMP=FILE npm test -- test/harden/elsewhere.test.ts.
test.each(['/usr/share/containers/seccomp.json', process.env.DOCKER_SECCOMP].filter(Boolean))(
  'our seccomp profile allows nothing that %s refuses',
  (path) => {
    const [ours, theirs] = [read(PROFILE), read(path)];
    const numbers = Array.from({ length: 64 }, (_, number) => number);
    const values = numbers.flatMap((first) => [[first], [first, 0, 9], [2 ** (first % 32)]]);
    const names = ours.syscalls.flatMap((rule) => rule.names);
    expect(names.filter((name) => values.some((one) => allows(ours, name, one) && !allows(theirs, name, one)))).toEqual(
      [],
    );
    expect([allows(ours, 'socket', [2]), read(packageFile('examples/code-runner/seccomp.json'))]).toEqual([true, ours]);
  },
);

test('under our profile, the calls and socket families that the engines refuse are refused', async () => {
  const script = `import ctypes, socket
libc = ctypes.CDLL(None, use_errno=True)
for number in (237, 238, 239, 278): print(libc.syscall(number, 0, 0, 0, 0, 0, 0), ctypes.get_errno())
for family in (38, 40): print(libc.socket(family, 1, 0), ctypes.get_errno())
socket.socket(), socket.socket(socket.AF_UNIX), socket.if_nameindex()`;
  const [, ...line] = hardened(`--security-opt=seccomp=${PROFILE}`).map((word) =>
    word === BUSYBOX_IMAGE ? pythonImage() : word,
  );
  expect(await docker(...line, 'python3', '-c', script)).toMatch(/^(-1 1\n){4}(-1 (1|38)\n?){2}$/);
});
