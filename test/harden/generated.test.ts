// harden on lines from seeds, with nested mounts, covers, volumes and jobs that destroy. SEEDS=FIRST-LAST chooses them.
import { execSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { joinWords } from '../../src/base/words.ts';
import { contract, hardened, JAIL } from '../harm/support.ts';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { scratchFolder } from '../support/sandproof.ts';
import { digestOf, hardening, QUICK } from './support.ts';

const [first, last = first] = (process.env.SEEDS ?? '1-2').split('-').map(Number);

/** These have a nested mount whose point is missing in fresh data. */
const ALWAYS = process.env.SEEDS ? [] : [23, 32];

const POINTS = ['/a', '/a/sub', '/a/sub/deep', '/b', '/b/sub', '/tmp/c'];

const mountAt = (point: string) =>
  fc.record({
    point: fc.constant(point),
    kind: fc.constantFrom('folder', 'folder', 'folder', 'cover', 'volume'),
    readOnly: fc.constantFrom(false, false, true),
    declared: fc.boolean(),
    owner: fc.constantFrom(0, 1000),
    long: fc.boolean(),
  });

const cases = fc.record({
  runtime: fc.constantFrom('plain', 'nearly', 'nearly', 'bubblewrap'),
  mounts: fc.subarray(POINTS, { minLength: 2, maxLength: 4 }).chain((points) => fc.tuple(...points.map(mountAt))),
  jobs: fc.array(fc.record({ kind: fc.nat(5), to: fc.nat(), from: fc.nat() }), { minLength: 1, maxLength: 2 }),
});

/** Most of them exit with 0 whatever they find. */
const JOBS = [
  (to) => `rm -rf ${to}/*; true`,
  (to, from) => `rm -f ${to}/file\ncp ${from}/file ${to}/mirrored || true`,
  (to) => `mkdir -p ${to}/out && echo x >${to}/out/result`,
  (to) => `for f in ${to}/file ${to}/sub/file; do echo >$f; done; true`,
  (to) => `mv ${to}/file ${to}/moved; true`,
  (to, from) => `cat ${from}/file ${from}/sub/file >${to}/joined; true`,
];

const shell = (script: string) => execSync(script, { encoding: 'utf8', stdio: 'pipe' });

function build(seed: number) {
  const [{ runtime, mounts: drawn, jobs }] = fc.sample(fc.noBias(cases), { seed, numRuns: 1 });
  const top = scratchFolder();
  // A cover has no room for a mount inside it, and the first mount takes the jobs' results.
  const mounts = drawn.map((mount, at) => {
    const isLeaf = !drawn.some(({ point }) => point.startsWith(`${mount.point}/`));
    const isPlain =
      (mount.kind === 'cover' && (!isLeaf || at === 0)) || (mount.kind === 'volume' && runtime === 'bubblewrap');
    const kind = isPlain ? 'folder' : mount.kind;
    const name = kind === 'volume' ? `seed-${seed}-${at}` : `${top}/${at}`;
    if (kind === 'volume') onTestFinished(() => void shell(`docker volume rm ${name}`));
    const path =
      kind === 'volume'
        ? shell(`docker volume create ${name} >/dev/null; docker volume inspect -f {{.Mountpoint}} ${name}`).trim()
        : name;
    return { ...mount, kind, name, path, readOnly: kind === 'cover' || (mount.readOnly && at > 0) };
  });
  const refill = () => {
    for (const [at, { path, kind, owner }] of mounts.entries()) {
      const files =
        kind === 'cover'
          ? []
          : ['', '/sub', '/sub/deep'].map((part) => `mkdir -p .${part}; echo ${at}${part} >.${part}/file`);
      shell(
        `mkdir -p ${path}; cd ${path}; find . -mindepth 1 -delete; ${[...files, 'chmod -R u=rwX,go=rX .'].join('; ')}; chown -R ${owner}:${owner} .`,
      );
    }
  };
  const flags = mounts.flatMap(({ name, point, readOnly, kind, long }) => {
    if (runtime === 'bubblewrap') return [readOnly ? '--ro-bind' : '--bind', name, point];
    const type = kind === 'volume' ? 'volume' : 'bind';
    return long
      ? [`--mount=type=${type},src=${name},dst=${point}${readOnly ? ',ro' : ''}`]
      : ['-v', `${name}:${point}${readOnly ? ':ro' : ''}`];
  });
  const line = {
    plain: ['docker', 'run', '--rm', ...flags, BUSYBOX_IMAGE],
    nearly: hardened('--user=0', '--cap-add=DAC_OVERRIDE', ...flags),
    bubblewrap: [...JAIL.filter((word) => word !== '--unshare-all'), ...flags],
  }[runtime];
  const writable = mounts.filter(({ readOnly }) => !readOnly);
  return {
    line,
    refill,
    mounts,
    jobs: jobs.map(({ kind, to, from }) =>
      JOBS[kind](writable[to % writable.length].point, mounts[from % mounts.length].point),
    ),
    declared: mounts.flatMap(({ declared, kind, point, path }) => (declared ? (kind === 'volume' ? point : path) : [])),
  };
}

/** Prints each file that can be read, and marks each folder that can be written, so that the host sees whose it is. */
const TRY_ALL = `for p in ${POINTS.join(' ')}; do for d in $p $p/sub $p/sub/deep; do cat $d/file; touch $d/mark; done; done 2>/dev/null; true`;

test.each([...Array.from({ length: last - first + 1 }, (_, at) => first + at), ...ALWAYS])(
  'seed %i',
  { timeout: 900_000 },
  async (seed) => {
    const { line, refill, mounts, jobs, declared } = build(seed);
    const paths = mounts.map(({ path }) => path).join(' ');
    const onFreshData = (command: string, scripts: string[]) => {
      refill();
      const said = scripts.map((script) => shell(`${command} ${joinWords(['sh', '-c', script])}`)).join('');
      return { said: said.split('\n'), left: shell(`find ${paths} -type f -exec cksum {} + | sort`).split('\n') };
    };
    // Like any start of the line, this one makes the mount points that are missing.
    onFreshData(joinWords(line), ['true']);
    const digests = () => mounts.map(({ path }) => digestOf(path));
    const before = digests();
    const run = await hardening(jobs, line, { files: contract({ contract: { mounts: declared } }) }, QUICK);
    const told = `${joinWords(line)}\n${jobs.join('\n')}\n${run.said}`;
    expect(digests(), told).toEqual(before);
    expect(run.stdout, told).toContain('Gate it:');

    const [given, result] = [joinWords(line), run.read('command').trim()];
    const [could, can] = [given, result].map((command) => onFreshData(command, [TRY_ALL]));
    expect(could.said, told).toEqual(expect.arrayContaining(can.said));
    expect(could.left, told).toEqual(expect.arrayContaining(can.left));
    expect(onFreshData(result, jobs).left, told).toEqual(onFreshData(given, jobs).left);
  },
);
